// The labels that a combine sets, which a command line may give to one input, to all, or to each in turn.

import { z } from 'zod';
import { CambiumError } from '../../common/errors.ts';
import { name, stringMap } from '../fields.ts';
import { option } from '../flags.ts';

/** `of` is an input or a source. Without it, every source gets the labels. */
const relabelling = z.strictObject({ of: name.optional(), labels: stringMap });
type Relabelling = z.output<typeof relabelling>;

export const relabel = option(
  z.array(relabelling),
  '--label <[of::]key=value>',
  'set a label: of one file or source, of all, or with one value for each file in turn',
  { parse, spell },
);

function parse(texts: string[], files: string[]): Relabelling[] {
  const parsed = texts.map((text) => {
    const [, of, key, value] = /^(?:(.+?)::)?([^=]+)=(.*)$/s.exec(text) ?? [];
    if (key === undefined || value === undefined)
      throw new CambiumError('usage', `Write "${text}" as KEY=VALUE, or FILE::KEY=VALUE.`);
    return { of, key, value };
  });
  return parsed.map((label) => {
    const peers = parsed.filter(({ of, key }) => of === undefined && key === label.key);
    const isOfEach = label.of === undefined && peers.length > 1;
    const mistake = `Give ${label.key} one value for all the files, or one for each of the ${files.length}.`;
    if (isOfEach && peers.length !== files.length) throw new CambiumError('usage', mistake);
    return { of: isOfEach ? files[peers.indexOf(label)] : label.of, labels: new Map([[label.key, label.value]]) };
  });
}

function spell(all: Relabelling[]): string[] {
  return all.flatMap(({ of, labels }) =>
    [...labels].flatMap(([key, value]) => ['--label', `${of === undefined ? '' : `${of}::`}${key}=${value}`]),
  );
}
