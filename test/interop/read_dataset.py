"""Reads a dataset with Spark, DuckDB, pandas and Polars, and compares every value with the archives' own.

Arguments: DATASET SEALED_ARCHIVE... Prints {"tables": N, "values": N, "problems": [...]}.
"""

import collections
import datetime as dt
import io
import json
import pathlib
import sqlite3
import sys

import duckdb
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

folder = pathlib.Path(sys.argv[1])
spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False).config("spark.driver.host", "127.0.0.1").getOrCreate()
spark.sparkContext.setLogLevel("OFF")

READERS = {
    "Spark": lambda path: spark.read.parquet(str(path)).toArrow(),
    "DuckDB": lambda path: duckdb.sql(f"FROM '{path}/**/*.parquet'").to_arrow_table(),
    "pandas": lambda path: pa.Table.from_pandas(pandas.read_parquet(path, dtype_backend="pyarrow")),
    "Polars": lambda path: polars.read_parquet(path).to_arrow(),
}


def plain(column):
    """Values that are equal whichever reader typed them."""
    if pa.types.is_timestamp(column.type) or pa.types.is_duration(column.type) or pa.types.is_time(column.type):
        coarse = pa.types.is_timestamp(column.type) and column.type.unit == "ms"
        column = (column.cast(pa.timestamp("us", column.type.tz)) if coarse else column).cast(pa.int64())
    return [frozen(value) for value in column.to_pylist()]


def frozen(value):
    if isinstance(value, dict):
        return tuple(map(frozen, value.values()))
    return tuple(map(frozen, value)) if isinstance(value, (list, tuple)) else value


def metadata_of(field):
    return {key.decode(): value.decode() for key, value in (field.metadata or {}).items()}


def meaning(name, metadata):
    """Rezolus knows a column by its metadata, whatever its name."""
    return json.dumps(["" if "metric" in metadata else name, metadata], sort_keys=True)


def stored_rows(archive, source, stream):
    query = "SELECT bytes FROM segments WHERE source_id = ? AND stream = ? ORDER BY seq"
    for (segment,) in archive.execute(query, (source, stream)).fetchall():
        table = pq.ParquetFile(io.BytesIO(segment)).read()
        for row in zip(*map(plain, table.columns)):
            yield [(field, value) for field, value in zip(table.schema, row) if value is not None]


def label(field, value):
    return f"{value:016x}" if metadata_of(field).get("label_encoding") == "hex16" else str(value)


expected = collections.defaultdict(collections.Counter)
for path in sys.argv[2:]:
    archive = sqlite3.connect(path)
    streams = "SELECT DISTINCT id, uuid, stream FROM sources JOIN segments ON source_id = id WHERE stream NOT LIKE '%/occupants'"
    for source, uuid, stream in archive.execute(streams).fetchall():
        occupants = {}
        for row in stored_rows(archive, source, f"{stream}/occupants"):
            labels = {(meaning(field.name, {}), label(field, value)) for field, value in row if field.name not in ("timestamp", "occupant")}
            occupants.setdefault(next(value for field, value in row if field.name == "occupant"), labels)
        for row in stored_rows(archive, source, stream):
            named = {field.name: value for field, value in row}
            time_column = "_ts" if "_ts" in named else "timestamp"
            values = {(meaning(field.name, metadata_of(field)), value) for field, value in row if field.name != time_column}
            time = named[time_column]
            day = str(dt.date(1970, 1, 1) + dt.timedelta(days=time // (86400 * 10**9)))
            expected[stream][uuid, day, time, time // 1000, frozenset(values | occupants.get(named.get("occupant"), set()))] += 1

columns = pq.read_table(folder / "columns.parquet").to_pylist()
tables = {column["table"]: column["stream"] for column in columns}
problems = [f"{stream} has no table" for stream in expected.keys() - tables.values()]
for name, stream in tables.items():
    own = [column for column in columns if column["table"] == name]
    meanings = [meaning(column["original_name"], json.loads(column["metadata"])) for column in own]
    for reader, read in READERS.items():
        table = read(folder / "tables" / name)
        frame = zip(*(plain(table[key]) for key in ("source", "day", "ts_ns", "ts_utc")))
        cells = zip(*(plain(table[column["column"]]) for column in own))
        found = collections.Counter(
            (source, str(day), time, micros, frozenset(pair for pair in zip(meanings, row) if pair[1] is not None))
            for (source, day, time, micros), row in zip(frame, cells)
        )
        if found != expected[stream]:
            missing, extra = next(iter(expected[stream] - found), None), next(iter(found - expected[stream]), None)
            differing = missing and extra and missing[4] ^ extra[4]
            problems.append(f"{reader} reads {name} differently: {differing or missing or extra}"[:600])

values = sum(len(row[4]) * count for rows in expected.values() for row, count in rows.items())
print(json.dumps({"tables": len(tables), "values": values, "problems": problems}))
