import { createReadStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isUtcTimestamp } from '../../common/sql-text.ts';
import { counted, listed } from '../../common/words.ts';
import type { SqlResult } from '../../contract/tables.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import * as output from '../rows-output.ts';
import { EXIT, inform, print, printJson } from '../terminal.ts';
import { shownZone } from '../zone.ts';

export const sql = options
  .command(
    'sql',
    'Query an archive with DuckDB, in which each stream is a table',
    `run.dendro 'SELECT count(*) FROM "sensor/00"'`,
  )
  .argument('<file>', 'the archive')
  .argument('<query>', 'a SELECT; samples has every counter and gauge, and sources and columns describe the archive')
  .addOption(options.source)
  .addOption(options.from)
  .addOption(options.to)
  .addOption(output.format)
  .addOption(options.encoder)
  .action(async (file, query, { source: sources, from, to, format, json, encoder }, command) => {
    const request = { file, query, sources, from, to, tz: (await shownZone(command)).name };
    const report = (result: SqlResult): void => {
      const inUtc = result.columns.filter(({ type }) => isUtcTimestamp(type)).map(({ name }) => name);
      if (request.tz !== 'UTC' && inUtc.length > 0)
        inform(`The times in ${listed(inUtc)} are UTC. Cast one to TIMESTAMPTZ to print it in ${request.tz}.`);
      output.reportLacking([result]);
    };
    if (format === 'table' || json) {
      const result = await ask('sql', request, encoder);
      if (json) printJson(result);
      else
        print(
          ...output.tableLines(
            result.columns.map(({ name }) => name),
            result.rows,
          ),
        );
      report(result);
      if (!result.truncated) return;
      inform(`! These are the first ${counted(result.count, 'row')}. --format csv or jsonl prints them all.`);
      process.exitCode = EXIT.incomplete;
      return;
    }
    // By way of a file, a result of any size takes little memory, and a query that fails prints nothing.
    const folder = mkdtempSync(join(tmpdir(), 'cambium-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    const result = await ask('saveSql', { ...request, format, output: join(folder, 'result') }, encoder);
    for await (const chunk of createReadStream(join(folder, 'result'))) await output.write(chunk as Buffer);
    report(result);
  });
