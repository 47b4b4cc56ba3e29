import { basename } from 'node:path';
import { CambiumError } from '../../common/errors.ts';
import { counted } from '../../common/words.ts';
import type { Replicated } from '../../contract/following.ts';
import { subscribe as store } from '../../library/subscribe.ts';
import { interrupted } from '../ask.ts';
import * as options from '../options.ts';
import { reportMissed } from '../rows-output.ts';
import { EXIT, print, printable, printJson } from '../terminal.ts';

export const subscribe = options
  .command('subscribe', 'Keep a copy from the replication frames on standard input', 'copy.dendro < frames')
  .argument('<file>', 'the copy, which is created if it does not exist')
  .addOption(options.schema)
  .addOption(options.encoder)
  .action(async (file, { schema, encoder: encoders, json }) => {
    if (process.stdin.isTTY) throw new CambiumError('usage', 'Pipe the output of cambium publish into this command.');
    const storing = store(file, process.stdin, { schema, encoders, onMissed: reportMissed, signal: interrupted });
    const done = await storing.finally(() => process.stdin.destroy());
    if (json) printJson(done);
    else print(printable(summaryOf(file, done)));
    if (done.rowsSkipped + done.gaps + done.documentsLeftOut > 0) process.exitCode = EXIT.incomplete;
  });

function summaryOf(file: string, done: Replicated): string {
  const amounts = (segments: number, rows: number): string =>
    `${counted(segments, 'segment')} and ${counted(rows, 'unsealed row')}`;
  const { segmentsHeld, rowsHeld, rowsSkipped, gaps, documents, documentsLeftOut } = done;
  const revisions = (count: number): string => `${counted(count, 'revision')} of documents`;
  return [
    `Stored ${amounts(done.segments, done.rows)} of ${counted(done.sources, 'source')} in ${basename(file)}.`,
    ...(documents > 0 ? [`With them came ${revisions(documents)}.`] : []),
    ...(documentsLeftOut > 0
      ? [`Left out: ${revisions(documentsLeftOut)}, which need a copy of schema 5 (cambium combine --schema 5).`]
      : []),
    ...(segmentsHeld + rowsHeld > 0 ? [`It passed over ${amounts(segmentsHeld, rowsHeld)} that came again.`] : []),
    ...(rowsSkipped > 0 ? [`Left out: ${counted(rowsSkipped, 'row')} whose caller store entries never came.`] : []),
    ...(gaps > 0 ? [`The publisher passed over ${counted(gaps, 'stretch', 'stretches')} of time.`] : []),
  ].join(' ');
}
