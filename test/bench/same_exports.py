"""Compares two exports of one source, row by row. Arguments: OURS THEIRS. Prints the files that differ."""

import json
import pathlib
import sys

import pyarrow.parquet as pq

def is_same(ours, theirs):
    a, b = pq.ParquetFile(ours), pq.ParquetFile(theirs)
    if a.schema_arrow.names != b.schema_arrow.names or a.metadata.num_rows != b.metadata.num_rows:
        return False
    # A column at a time, since a whole file may not fit in memory.
    return all(a.read([name]).column(0).equals(b.read([name]).column(0)) for name in a.schema_arrow.names)


ours, theirs = map(pathlib.Path, sys.argv[1:])
files = json.loads((ours / "manifest.json").read_text())["files"]
paths = [(ours / file["path"], theirs / f"1-{file['stream'].replace('/', '_')}.parquet") for file in files]
print(json.dumps([str(a) for a, b in paths if not is_same(a, b)] + ["a file is missing"] * (len(files) != len(list(theirs.iterdir())))))
