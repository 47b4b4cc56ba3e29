"""Checks that an archive's segments hold the rows of a Parquet file, with its types and field metadata.

Arguments: ARCHIVE PARQUET. Time is in `ts`. Prints {"rows": N, "problems": [...]}.
"""

import io
import json
import sqlite3
import sys

import pyarrow as pa
import pyarrow.parquet as pq

segments = sqlite3.connect(sys.argv[1]).execute("SELECT bytes FROM segments ORDER BY stream, seq")
held = pa.concat_tables(pq.read_table(io.BytesIO(segment)) for (segment,) in segments)
given = pq.read_table(sys.argv[2])
order = [(name, "ascending") for name in ("ts", "symbol") if name in given.column_names]
held, given = held.sort_by(order), given.sort_by(order)

problems = [] if held["_ts"].equals(given["ts"].cast(pa.int64())) else ["_ts is not the time"]
for field in given.schema:
    own = held.schema.field(field.name)
    if own.type != field.type or (own.metadata or {}) != (field.metadata or {}):
        problems.append(f"{field.name} is {own.type} with {own.metadata}")
    elif not held[field.name].equals(given[field.name]):
        problems.append(f"{field.name} has other values")
print(json.dumps({"rows": held.num_rows, "problems": problems}))
