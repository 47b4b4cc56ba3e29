"""Fills an archive with segments of a seeded random schema, or compares files with what it put there.

`fill ARCHIVE SEED ROWS` stores six segments of the stream `s`, in several codecs and page kinds, with columns that come and
go. `check SEED ROWS PATH...` reads each Parquet file, or each archive's segments, and prints those whose values differ.
"""

import io
import json
import random
import sqlite3
import sys

import pyarrow as pa
import pyarrow.parquet as pq

KINDS = [
    (pa.int64(), lambda r: r.randrange(-(2**63), 2**63)),
    (pa.uint64(), lambda r: r.randrange(2**64)),
    (pa.int16(), lambda r: r.randrange(-(2**15), 2**15)),
    (pa.float64(), lambda r: r.random()),
    (pa.bool_(), lambda r: r.random() < 0.5),
    (pa.string(), lambda r: r.choice(["", "é", r.randbytes(9).hex()])),
    (pa.binary(), lambda r: r.randbytes(r.randrange(9))),
    (pa.timestamp("ns", "UTC"), lambda r: r.randrange(2**62)),
    (pa.list_(pa.uint64()), lambda r: [r.randrange(2**64) for _ in range(r.randrange(4))]),
    (pa.struct([("a", pa.int32()), ("b", pa.string())]), lambda r: {"a": r.randrange(99), "b": None}),
]


def segments(seed, rows):
    r = random.Random(seed)
    columns = [(f"c{index}", *r.choice(KINDS), r.choice([0, 0.3])) for index in range(8)]
    for seq in range(6):
        # Neighbours mostly share their columns and settings, as a recorder's do.
        if seq % 3 == 0:
            present = [column for column in columns if r.random() < 0.8]
            settings = {
                "compression": r.choice(["zstd", "zstd", "lz4", "none", "snappy"]),
                "use_dictionary": r.random() < 0.3,
                "data_page_version": r.choice(["1.0", "2.0"]),
                "data_page_size": 2000,
                "row_group_size": r.choice([rows, rows, rows // 2]),
            }
        fields = [pa.field("_ts", pa.int64(), False)]
        values = [range(seq * rows, (seq + 1) * rows)]
        for name, kind, make, nulls in present:
            fields.append(pa.field(name, kind, metadata={"about": name}))
            values.append([None if r.random() < nulls else make(r) for _ in range(rows)])
        yield pa.table(values, schema=pa.schema(fields)), settings


def read(path):
    if path.endswith(".parquet"):
        return pq.read_table(path)
    stored = sqlite3.connect(path).execute("SELECT bytes FROM segments ORDER BY seq")
    return pa.concat_tables((pq.read_table(io.BytesIO(each)) for (each,) in stored), promote_options="default")


if sys.argv[1] == "fill":
    rows = int(sys.argv[4])
    with sqlite3.connect(sys.argv[2]) as db:
        for seq, (table, settings) in enumerate(segments(int(sys.argv[3]), rows)):
            out = io.BytesIO()
            pq.write_table(table, out, **settings)
            db.execute(
                "INSERT INTO segments (source_id, stream, seq, rows, first_ts, last_ts, bytes) VALUES (1, 's', ?, ?, ?, ?, ?)",
                (seq, rows, seq * rows, (seq + 1) * rows - 1, out.getvalue()),
            )
    db.close()
    print("[]")
else:
    expected = pa.concat_tables((table for table, _ in segments(*map(int, sys.argv[2:4]))), promote_options="default")

    def is_same(path):
        table = read(path)
        names = [name for name in expected.column_names if "trimmed" not in path or name in ("_ts", "c1", "c2", "c3")]
        return table.column_names == names and all(
            table[name].equals(expected[name]) and table.field(name).metadata == expected.field(name).metadata
            for name in names
        )

    print(json.dumps([path for path in sys.argv[4:] if not is_same(path)]))
