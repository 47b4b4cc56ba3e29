"""Makes inputs with the programs that people use.

Arguments: KIND PATH [PACKAGES]. KIND is `timeseries` for a table of timeseries-table-format, taken from PACKAGES if that
is given, or `typed` for a Parquet file of many types. The rows also go to PATH.parquet, for `same_rows.py`.
"""

import datetime as dt
import decimal
import json
import sys

sys.path[:0] = sys.argv[3:]

import pyarrow as pa
import pyarrow.parquet as pq

kind, path = sys.argv[1:3]
HOUR = 3600 * 10**9


def prices(hours):
    rows = [(hour * HOUR + 7, symbol) for hour in hours for symbol in ("NVDA", "a/b c")]
    return pa.table(
        {
            "ts": pa.array([time for time, _ in rows], pa.timestamp("ns")),
            "symbol": [symbol for _, symbol in rows],
            "close": pa.array([None if time == 7 else time / 3 for time, _ in rows], pa.float64()),
            "volume": pa.array([2**64 - 1 - index for index in range(len(rows))], pa.uint64()),
        }
    )


def timeseries():
    from timeseries_table_format import TimeSeriesTable

    is_old = len(sys.argv) > 3
    width = {"bucket" if is_old else "index_granularity": "1h"}
    table = TimeSeriesTable.create(
        table_root=path, index_column="ts", index_type="timestamp", entity_columns=["symbol"], **width
    )
    parts = [prices([5, 0, 9]), prices([-3, 2]), prices([7])]
    for index, part in enumerate(parts):
        if is_old:
            pq.write_table(part, f"{path}-{index}.parquet")
            table.append_parquet(f"{path}-{index}.parquet")
        else:
            table.append(part)
        if index == 1:
            # The files that this replaces stay on disk.
            table.optimize()
    return pa.concat_tables(parts)


def typed():
    columns = {
        "ts": pa.array([2, -1, 2**53 + 1], pa.timestamp("ns", "Europe/Berlin")),
        "millis": pa.array([1, None, 3], pa.timestamp("ms", "UTC")),
        "micros": pa.array([1, None, 3], pa.timestamp("us")),
        "day": pa.array([dt.date(1969, 12, 31), None, dt.date(2026, 4, 17)]),
        "clock": pa.array([1, None, 3], pa.time64("us")),
        "took": pa.array([1, None, -3], pa.duration("ns")),
        "small": pa.array([-128, None, 127], pa.int8()),
        "huge": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "single": pa.array([0.1, None, float("inf")], pa.float32()),
        "money": pa.array([decimal.Decimal("-0.05"), None, decimal.Decimal("9" * 28 + ".99")], pa.decimal128(30, 2)),
        "text": ["", None, "=é\n"],
        "Text": [True, None, False],
        "raw": [b"\x00\xff", None, b""],
        "list": pa.array([[2**64 - 1, None], None, []], pa.list_(pa.uint64())),
        "record": [{"a": 1, "b": ["x"]}, None, {"a": None, "b": []}],
        "map": pa.array([[("k", 1)], None, []], pa.map_(pa.string(), pa.int32())),
    }
    fields = [pa.field(name, pa.array(values).type, metadata={"about": name}) for name, values in columns.items()]
    table = pa.table(columns, schema=pa.schema(fields))
    pq.write_table(table, path, row_group_size=2)
    return table


rows = {"timeseries": timeseries, "typed": typed}[kind]()
pq.write_table(rows, f"{path}.parquet")
print(json.dumps({"rows": rows.num_rows}))
