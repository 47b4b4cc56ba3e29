import { Option } from '@commander-js/extra-typings';
import { z } from 'zod';
import { formatQuantity } from '../../common/quantities.ts';
import { formatCount } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import {
  cellsOf,
  type Comparison,
  headingsOf,
  markdownOf,
  MEASURE_WORDS,
  nameOfMeasure,
} from '../../contract/comparison.ts';
import { sides } from '../../contract/operations/sides.ts';
import { ask } from '../ask.ts';
import { addFlags } from '../declared-flags.ts';
import * as options from '../options.ts';
import { reportLacking } from '../rows-output.ts';
import { withSourcesApart } from '../sides.ts';
import { EXIT, print, printable, printJson, styled, table } from '../terminal.ts';

const ONE_SIDED_SHOWN = 5;

const command = options.command(
  'compare',
  'Say what changed between two runs, sources or ranges',
  'base.dendro new.dendro',
);
const requestOf = addFlags(command, z.object(sides));

export const compare = command
  .addOption(
    new Option('--format <format>', 'how to print the changes')
      .choices(['table', 'markdown'] as const)
      .default('table' as const),
  )
  .option('--fail-on-change', 'exit 3 if anything changed, or if nothing could be judged')
  .addOption(options.encoder)
  .action(async () => {
    const { json, format, failOnChange, encoder } = compare.opts();
    const found = await ask('compare', withSourcesApart(requestOf() as Request<'compare'>), encoder);
    if (json) printJson(found);
    else if (format === 'markdown') print(...markdownOf(found).trimEnd().split('\n').map(printable));
    else print(...linesOf(found));
    reportLacking([found]);
    const isJudged = found.compared > 0 && !found.sides.some(({ isTooShort }) => isTooShort);
    if (failOnChange && (found.changes.length > 0 || !isJudged)) process.exitCode = EXIT.incomplete;
  });

function linesOf(found: Comparison): string[] {
  const {
    headline,
    remarks,
    changes,
    sides: [a, b],
  } = found;
  const rows = changes.map((change) => [nameOfMeasure(change), ...cellsOf(change)]);
  const oneSided = [
    { name: a.name, own: found.onlyA },
    { name: b.name, own: found.onlyB },
  ].flatMap(({ name, own }) => {
    const shown = own.filter(({ value }) => value !== 0).slice(0, ONE_SIDED_SHOWN);
    const lines = shown.map((each) => [
      nameOfMeasure(each),
      MEASURE_WORDS[each.measure],
      formatQuantity(each.value, each.unit),
    ]);
    const more =
      own.length > shown.length ? [`  and ${formatCount(own.length - shown.length)} more; --json lists them all`] : [];
    return shown.length > 0 ? ['', ...table('llr', [[`Only in ${name}`, 'Measure', 'Value'], ...lines]), ...more] : [];
  });
  return [
    styled('bold', headline),
    ...remarks.map(printable),
    ...(rows.length > 0 ? ['', ...table('llrrrr', [headingsOf(found), ...rows])] : []),
    ...oneSided,
  ];
}
