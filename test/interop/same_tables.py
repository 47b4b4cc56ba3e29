"""Compares pairs of Parquet files, given as A B A B..., and prints a JSON list of how they differ."""

import json
import sys

import pyarrow.parquet as pq


def differences(ours, theirs):
    keys = [{k: v for k, v in pq.read_metadata(f).metadata.items() if k != b"ARROW:schema"} for f in (ours, theirs)]
    a, b = pq.read_table(ours), pq.read_table(theirs)
    if keys[0] != keys[1]:
        yield f"{theirs}: file keys {keys[0]} != {keys[1]}"
    if a.schema.names != b.schema.names:
        yield f"{theirs}: columns {a.schema.names} != {b.schema.names}"
        return
    for x, y, x_values, y_values in zip(a.schema, b.schema, a.columns, b.columns):
        if not x.equals(y) or (x.metadata or {}) != (y.metadata or {}):
            yield f"{theirs}: {x} {x.metadata} != {y} {y.metadata}"
        elif not x_values.equals(y_values):
            yield f"{theirs}: the values of {x.name} differ"


files = sys.argv[1:]
print(json.dumps([line for pair in zip(files[::2], files[1::2]) for line in differences(*pair)]))
