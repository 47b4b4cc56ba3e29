// What any job that copies or joins segments must say of them.

import { spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, listed } from '../../common/words.ts';
import type { Receipt } from '../../contract/operations.ts';
import type { Note, NoteCode, Omission, Report } from '../../contract/reports.ts';
import { type Place, placeOf } from '../../stream/losses.ts';
import { namePlaces, totalRows, warning } from '../support/reporting.ts';
import type { Joined } from './join.ts';

const SHORTFALLS = new Set<NoteCode>([
  'dropped-values',
  'tables-left-out',
  'holes',
  'damaged-file',
  'damage-copied',
  'damage-replaced',
  'archives-unchanged',
  'passed-over',
  'size-not-reached',
  'rows-refused',
  'input-cut',
  'files-skipped',
]);

export const outcomeOf = ({ leftOut, notes }: Pick<Report, 'leftOut' | 'notes'>): Receipt['outcome'] =>
  leftOut.length > 0 || notes.some(({ code }) => SHORTFALLS.has(code)) ? 'incomplete' : 'done';

export const copiedDamageNotes = (damaged: readonly Omission[]): Note[] =>
  damageNotes('damage-copied', damaged, 'They are copied as they are. Recover sets them aside.');

function damageNotes(code: NoteCode, damaged: readonly Omission[], fate: string): Note[] {
  const span = spanOf(damaged);
  if (!span) return [];
  const distinct = (of: (segment: Omission) => string): string => listed([...new Set(damaged.map(of))], 2);
  const title = `Damage affects ${counted(damaged.length, 'segment')} of ${distinct(({ file }) => file)}, with ${counted(totalRows(damaged), 'row')}.`;
  const where = `In ${namePlaces(damaged)}, ${formatSpan(span)} UTC`;
  return [warning(code, title, `${where}: ${distinct(({ detail }) => detail)}. ${fate}`)];
}

/** Those that are known before anything is copied. */
export function joinNotes(sources: readonly Joined[]): Note[] {
  const replaced = sources.flatMap((source) => source.replaced);
  return [
    ...damageNotes('damage-replaced', replaced, 'Another copy has those rows whole, and is used instead.'),
    ...lostIndexNotes('Cutting segments', lostIndexes(sources)),
  ];
}

/** A place for each caller index that a cut loses. */
export function lostIndexes(sources: readonly Joined[]): Place[] {
  return sources.flatMap(({ streams }) =>
    [...streams].flatMap(([name, { pieces }]) => {
      const owners = new Map(pieces.flatMap(({ unindexed, owner }) => (unindexed ? [[unindexed, owner]] : [])));
      return Array.from(owners.values(), ({ snapshot, source }) => placeOf(snapshot, source, name));
    }),
  );
}

export function lostIndexNotes(cause: string, lost: readonly Place[]): Note[] {
  if (lost.length === 0) return [];
  const title = `${cause} loses ${counted(lost.length, 'caller index', 'caller indexes')}.`;
  const detail = `Their recorder kept one beside each segment of ${namePlaces(lost)}, and only it can make them.`;
  return [warning('indexes-dropped', title, detail)];
}
