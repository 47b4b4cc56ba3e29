"""Repeats each segment of a Rezolus archive at later times. Usage: repeat_segments.py FILE COUNT"""

import io
import sqlite3
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

db = sqlite3.connect(sys.argv[1])
segments = db.execute("SELECT source_id, stream, rows, first_ts, last_ts, bytes FROM segments").fetchall()
for source, stream, rows, first, last, stored in segments:
    table = pq.read_table(io.BytesIO(stored))
    place = table.schema.get_field_index("timestamp")
    for seq in range(1, int(sys.argv[2])):
        shift = seq * (last - first) * rows // (rows - 1)
        times = pc.add(table.column(place), pa.scalar(shift, pa.uint64()))
        out = io.BytesIO()
        pq.write_table(table.set_column(place, table.field(place), times), out, compression="zstd")
        db.execute(
            "INSERT INTO segments (source_id, stream, seq, rows, first_ts, last_ts, bytes) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (source, stream, seq, rows, first + shift, last + shift, out.getvalue()),
        )
db.commit()
db.close()
print(len(segments))
