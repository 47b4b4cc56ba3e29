// What an import is measured against: DuckDB, with its own settings, turns the file into sorted Parquet.

import { DuckDBInstance } from '@duckdb/node-api';

const connection = await (await DuckDBInstance.create()).connect();
await connection.run(`COPY (FROM '${process.argv[2]}' ORDER BY time) TO 'out.parquet' (COMPRESSION zstd)`);
