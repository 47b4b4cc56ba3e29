import { formatRange, formatTime } from '../../common/time-format.ts';
import { nameOfSigner } from '../../contract/provenance.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import { EXIT, inform, print, printJson, table } from '../terminal.ts';

export const notes = options
  .command('notes', "List an archive's signed notes", 'run.dendro --as-of now-1d')
  .argument('<file>', 'the archive')
  .option('--as-of <time>', 'as they were at this time')
  .option('--history', 'every version, deletions included')
  .action(async (file, { asOf, history, json }) => {
    const found = await ask('notes', { file, asOf, history });
    const rows = found.notes.map(({ id, from, to, text, deleted, written, signer }) => [
      id,
      formatRange({ from, to }),
      formatTime(written),
      nameOfSigner(signer),
      deleted ? '(deleted)' : text,
    ]);
    if (json) printJson(found);
    else if (rows.length === 0) print('There are no notes.');
    else print(...table('lllll', [['Id', 'About (UTC)', 'Written (UTC)', 'By', 'Note'], ...rows]));
    if (found.unsound === 0) return;
    inform('! Some receipts do not hold up, and a note may be among them. cambium check-signature says more.');
    process.exitCode = EXIT.incomplete;
  });
