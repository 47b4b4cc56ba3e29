// The fields that say what is compared with what, which a comparison and a report share.

import { z } from 'zod';
import { CambiumError } from '../../common/errors.ts';
import { isoTime } from '../../common/time-format.ts';
import { name, path, time } from '../fields.ts';
import { field, option } from '../flags.ts';
import { range, sources } from './declaration.ts';

const span = z.strictObject({ from: time.optional(), to: time.optional() });
type Span = z.output<typeof span>;

function parse(given: string | string[]): Span {
  const ends = String(given).split('..');
  const [from, to] = ends.map((end) => end.trim() || undefined);
  if (ends.length === 2) return { from, to };
  throw new CambiumError('usage', `Write "${String(given)}" as FROM..TO, such as start+1m..start+3m.`);
}

const spanOption = (flag: string, help: string): z.ZodOptional<typeof span> =>
  option(span, `${flag} <from..to>`, help, {
    parse,
    spell: ({ from = '', to = '' }: Span) => [
      flag,
      [from, to].map((each) => (typeof each === 'string' ? each : isoTime(each))).join('..'),
    ],
  });

export const sides = {
  file: field(path, '<file>', 'the baseline, or FILE::SOURCE for one of its sources'),
  other: option(path, '[other]', 'what is compared with it, also as FILE::SOURCE'),
  baseline: spanOption('--baseline', "the baseline's range; in one file, the time before --against by default"),
  against: spanOption('--against', 'the range that is compared with it'),
  baselineSource: option(name, '--baseline-source <source>', "the baseline's source"),
  againstSource: option(name, '--against-source <source>', 'the source that is compared with it'),
  sources,
  ...range,
  ignoreLabels: option(z.array(name), '--ignore-label <key>', 'add up series that differ only in this label'),
  keepLabels: option(z.array(name), '--keep-label <key>', 'compare each value of this label, such as id, by itself'),
};
