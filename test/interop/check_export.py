"""Checks an export against its archive, with SQLite, pyarrow and pandas alone.

Arguments: EXPORT SEALED_ARCHIVE FROM TO. Every value of the archive's segments in the range must be in the export, in the
same row, under the same name and field metadata, and the export must hold nothing else.
Prints {"rows": N, "problems": [...]}.
"""

import io
import json
import pathlib
import re
import sqlite3
import sys

import pandas
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

folder, archive, start, end = pathlib.Path(sys.argv[1]), sqlite3.connect(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
manifest = json.loads((folder / "manifest.json").read_text())
paths = {(file["source"], file["stream"]): folder / file["path"] for file in manifest["files"]}
problems, total = [], 0


def in_range(table):
    time = table["_ts" if "_ts" in table.column_names else "timestamp"].cast(pa.int64())
    return table.filter(pc.and_(pc.greater_equal(time, start), pc.less(time, end)))


def filled(table):
    return [(field, column) for field, column in zip(table.schema, table.columns) if column.null_count < len(column)]


def same_column(stored, exported):
    named = re.fullmatch(re.escape(stored.name) + r"(#\d+)?", exported.name)
    return named and (stored.metadata or {}) == (exported.metadata or {})


streams = "SELECT DISTINCT id, uuid, stream FROM sources JOIN segments ON id = source_id"
for source_id, uuid, stream in archive.execute(streams).fetchall():
    blobs = archive.execute("SELECT bytes FROM segments WHERE source_id = ? AND stream = ? ORDER BY seq", (source_id, stream))
    segments = [pq.read_table(io.BytesIO(blob)) for (blob,) in blobs]
    if not stream.endswith("/occupants"):
        segments = [in_range(segment) for segment in segments]
    elif (uuid, stream.removesuffix("/occupants")) not in paths:
        segments = []
    rows = sum(map(len, segments))
    path = paths.get((uuid, stream))
    if not path:
        problems += [f"{stream} is missing"] * (rows > 0)
        continue

    exported = pq.read_table(path)
    total += len(exported)
    if not rows == len(exported) == len(pandas.read_parquet(path, dtype_backend="pyarrow")):
        problems.append(f"{stream} has {len(exported)} rows instead of {rows}")
        continue
    offset = 0
    for segment in segments:
        unclaimed = filled(exported.slice(offset, len(segment)))
        offset += len(segment)
        for field, column in filled(segment):
            match = next((i for i, (f, c) in enumerate(unclaimed) if same_column(field, f) and c.equals(column)), None)
            if match is None:
                problems.append(f"{stream}: {field.name} differs before row {offset}")
            else:
                del unclaimed[match]
        problems += [f"{stream}: {field.name} has values from nowhere" for field, _ in unclaimed]

print(json.dumps({"rows": total, "problems": problems}))
