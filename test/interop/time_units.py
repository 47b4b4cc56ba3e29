"""`fill ARCHIVE ROWS` stores two segments with one Arrow schema, whose times are in milliseconds and in microseconds.

`read FILE` prints each row's time in seconds, from whichever column has it.
"""

import io
import json
import math
import sqlite3
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

if sys.argv[1] == "fill":
    rows = int(sys.argv[3])
    with sqlite3.connect(sys.argv[2]) as db:
        for seq, unit in enumerate(["ms", "us"]):
            own = range(seq * rows, (seq + 1) * rows)
            times = pa.array([(1_700_000_000 + row) * 10**9 for row in own], pa.timestamp("ns"))
            table = pa.table({"_ts": own, "noise": [math.sin(row) for row in own], "at": times})
            out = io.BytesIO()
            pq.write_table(table, out, coerce_timestamps=unit, compression="zstd", use_dictionary=False)
            db.execute(
                "INSERT INTO segments (source_id, stream, seq, rows, first_ts, last_ts, bytes) VALUES (1, 's', ?, ?, ?, ?, ?)",
                (seq, rows, own[0], own[-1], out.getvalue()),
            )
    db.close()
    print("[]")
else:
    table = pq.read_table(sys.argv[2])
    # A key that has several types is JSON text.
    times = pc.utf8_trim(table["at"], '"') if pa.types.is_string(table["at"].type) else table["at"]
    columns = [times.cast(pa.timestamp("s")).cast(pa.int64())]
    print(json.dumps([time for row in zip(*(column.to_pylist() for column in columns)) for time in row if time is not None]))
