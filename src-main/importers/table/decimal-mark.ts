// Whether 1,234 is more than a thousand. A file's own numbers decide, or else those of the import's other files.

import { basename } from 'node:path';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { DECIMAL_MARKS, type DecimalMark } from '../../contract/imports.ts';
import { isMarker, quantityOf } from './csv-values.ts';

/** What some columns' values say. */
export interface Evidence {
  /** For each mark, a value that is a number only with it. */
  proof: Partial<Record<DecimalMark, string>>;
  /** A value, such as 1,234, that each mark makes another number of. */
  doubtful: string | undefined;
}

export function evidenceIn(columns: Iterable<readonly string[]>): Evidence {
  const evidence: Evidence = { proof: {}, doubtful: undefined };
  for (const examples of columns) {
    const marked = examples.filter((value) => /[.,]/.test(value) && !isMarker(value));
    const values = marked.length > 0 ? examples.filter((value) => !isMarker(value) && !/inf/i.test(value)) : [];
    const [mark, other] = DECIMAL_MARKS.filter((each) => values.every((value) => quantityOf(value, each)));
    if (other !== undefined) evidence.doubtful ??= marked[0];
    else if (mark !== undefined)
      evidence.proof[mark] ??= marked.find((value) => quantityOf(value, mark)?.numeral.includes('.'));
  }
  return evidence;
}

export interface MarkChoice {
  mark: DecimalMark;
  /** Whether a value that has not been seen yet could change it. */
  isInDoubt: boolean;
  /** The value to ask about, if it stays so. */
  question?: string;
}

export function chooseMark(separator: string, own: Evidence, all: readonly Evidence[]): MarkChoice {
  const provenBy = (some: readonly Evidence[]): DecimalMark | undefined =>
    DECIMAL_MARKS.find((mark) => some.some(({ proof }) => proof[mark] !== undefined));
  const { doubtful } = own;
  const proven = provenBy([own]) ?? (doubtful === undefined ? '.' : provenBy(all));
  // Where commas separate the cells, a quoted "0,1" is as likely a list.
  if (proven === ',' && separator === ',')
    return { mark: proven, isInDoubt: false, question: own.proof[','] ?? doubtful };
  if (proven !== undefined) return { mark: proven, isInDoubt: false };
  // Semicolons separate cells where the comma is taken for decimals.
  const usual = separator === ';' ? ',' : '.';
  return doubtful?.includes(usual)
    ? { mark: usual, isInDoubt: false }
    : { mark: usual, isInDoubt: true, question: doubtful };
}

export function markQuestion(path: string, value: string): CambiumError {
  const cause = `In ${basename(path)}, the mark in ${value} may or may not be for decimals`;
  return new CambiumError('usage', `${cause}. Say what marks decimals${hint({ field: 'decimal', value: '. or ,' })}.`);
}
