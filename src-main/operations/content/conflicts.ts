// Copies of one source that have different values at one time. Only the user can say which is right.

import { identityOf } from '../../archive/disk.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, listed } from '../../common/words.ts';
import type { Conflict } from '../../contract/facts.ts';
import type { Note } from '../../contract/reports.ts';
import { namePlaces, totalRows, warning } from '../support/reporting.ts';
import type { Excerpt } from './excerpt.ts';
import type { Joined } from './join.ts';

/** The inputs that `prefer` names, each under the name by which it was given as an input. */
export function preferredOf(prefer: readonly string[] = [], inputs: readonly string[]): string[] {
  return prefer.map((file) => inputNamed(file, inputs) ?? notAnInput(file, inputs));
}

export function inputNamed(file: string, inputs: readonly string[]): string | undefined {
  return (
    inputs.find((input) => input === file) ?? inputs.find((input) => identityOf(input) === (identityOf(file) ?? ''))
  );
}

function notAnInput(file: string, inputs: readonly string[]): never {
  throw new CambiumError('usage', `${file} is not one of the archives, which are ${listed(inputs, 8)}.`);
}

export function preferredFirst(copies: readonly Excerpt[], preferred: readonly string[]): Excerpt[] {
  const rank = ({ snapshot: { file } }: Excerpt): number =>
    preferred.includes(file) ? preferred.indexOf(file) : preferred.length;
  return copies.toSorted((a, b) => rank(a) - rank(b));
}

export function unsettled(
  conflicts: readonly Conflict[],
  preferred: readonly string[],
  advice: string,
): CambiumError | undefined {
  const open = conflicts.filter(({ keptFrom }) => !preferred.includes(keptFrom));
  return open.length > 0 ? new CambiumError('conflict', `${describe(open)} ${advice}`) : undefined;
}

/** For a join in place, where a row or a value that is left out would be gone. */
export function obstacleToJoining(
  sources: readonly Joined[],
  preferred: readonly string[],
  advice: string,
): CambiumError | undefined {
  const { damaged = [], unsealable = [] } = Object.groupBy(
    sources.flatMap(({ leftOut }) => leftOut),
    ({ reason }) => (reason === 'damaged-segment' ? 'damaged' : 'unsealable'),
  );
  const dropped = sources.flatMap((source) => source.dropped);
  const filesOf = (places: readonly { file: string }[]): string => listed([...new Set(places.map(({ file }) => file))]);
  if (damaged.length > 0) {
    const cause = `${filesOf(damaged)} has a damaged segment of ${namePlaces(damaged)}`;
    return new CambiumError('damaged', `${cause}, and no other copy has all its rows.`);
  }
  const places = [...unsealable, ...dropped];
  if (places.length > 0) {
    const loss = unsealable.length > 0 ? counted(totalRows(unsealable), 'row') : counted(dropped.length, 'value');
    const remedy = `Deal with them in ${filesOf(places)} first: recover${hint({ operation: 'recover' })} or seal${hint({ operation: 'seal' })}`;
    const cause = `Unsealed rows of ${namePlaces(places)} would have to be sealed, which would lose ${loss}`;
    return new CambiumError('encoder', `${cause}. ${remedy}.`);
  }
  const conflicts = sources.flatMap((source) => source.conflicts);
  return unsettled(conflicts, preferred, advice);
}

export const CHOOSE_ONE = `A copy that was trimmed to fewer columns differs too. Choose the one to believe${hint({ field: 'prefer' })}.`;

export function conflictNotes(conflicts: readonly Conflict[], preferred: readonly string[]): Note[] {
  const settled = conflicts.filter(({ keptFrom }) => preferred.includes(keptFrom));
  if (settled.length === 0) return [];
  const kept = listed([...new Set(settled.map(({ keptFrom }) => keptFrom))]);
  return [warning('conflicts-settled', `Where the copies disagree, the rows of ${kept} count.`, describe(settled))];
}

function describe(conflicts: readonly Conflict[]): string {
  const files = listed([...new Set(conflicts.flatMap(({ keptFrom, file }) => [keptFrom, file]))]);
  const span = spanOf(conflicts);
  const where = `${namePlaces(conflicts)}${span ? `, ${formatSpan(span)} UTC` : ''}`;
  return `${files} disagree about ${counted(totalRows(conflicts), 'row')} of ${where}.`;
}
