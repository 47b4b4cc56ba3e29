"""Says whether two Parquet files have the same columns, field metadata, values and file keys."""

import json
import sys

import pyarrow.parquet as pq


def parts(path):
    table = pq.read_table(path)
    keys = {key: value for key, value in pq.read_metadata(path).metadata.items() if key != b"ARROW:schema"}
    return table, [(field.name, field.type, field.nullable, field.metadata) for field in table.schema], keys


(a, a_fields, a_keys), (b, b_fields, b_keys) = map(parts, sys.argv[1:])
print(json.dumps({"values": a.equals(b), "fields": a_fields == b_fields, "keys": a_keys == b_keys}))
