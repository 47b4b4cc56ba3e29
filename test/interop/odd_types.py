"""Writes Parquet files with a column `v` of one type, or reads one. Either prints its distinct values as DuckDB has them.

Arguments: write TYPE FILE..., or read FILE.
"""

import datetime
import json
import sys

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

VALUES = {
    "string_view": ("a rather longer string than twelve", pa.string_view()),
    "int96": (datetime.datetime(9999, 12, 31, 1, 2, 3, 456789), pa.timestamp("us")),
    "date64": (datetime.date(2020, 1, 2), pa.date64()),
}

if sys.argv[1] == "write":
    kind = sys.argv[2]
    for part, path in enumerate(sys.argv[3:]):
        times = pa.table({"_ts": [2 * part, 2 * part + 1]})
        if kind == "interval":
            duckdb.sql("SELECT _ts, INTERVAL '14 months 3 days 4 seconds' AS v FROM times").write_parquet(path)
        else:
            value, stored = VALUES[kind]
            table = times.append_column("v", pa.array([value] * 2, stored))
            pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=kind != "int96")

values = duckdb.read_parquet(sys.argv[-1]).project("v::VARCHAR").distinct().fetchall()
print(json.dumps(values))
