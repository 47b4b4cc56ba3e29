// The surprises in a combine.

import { LIST_KEYS } from '../../archive/reserved-keys.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { spanOf } from '../../common/span.ts';
import { formatSpan } from '../../common/time-format.ts';
import { counted, listed } from '../../common/words.ts';
import type { DocumentFork } from '../../contract/catalog.ts';
import { readerRefusing } from '../../contract/encoders.ts';
import type { Note } from '../../contract/reports.ts';
import { labelsOf, streamsOf } from '../../contract/totals.ts';
import type { Excerpt } from '../content/excerpt.ts';
import { info, totalRows, warning } from '../support/reporting.ts';
import type { CombinedSource } from './sources.ts';

/** `deciding` has the inputs, if it is they that decide the schema. */
export function combineNotes(sources: readonly CombinedSource[], deciding: readonly Snapshot[]): Note[] {
  const notes = sources.flatMap(copyNotes);
  const described = sources.flatMap(({ copies }) => copies.map(({ source }) => source));

  const reader = readerRefusing(
    described.map(({ metadata }) => metadata.get('encoder')),
    described.map(({ encoder }) => encoder),
  );
  if (reader !== undefined) {
    const detail = 'It refuses an archive that also holds sources from another recorder.';
    notes.push(warning('reader-refuses', `${reader} will not open the result.`, detail));
  }
  for (const [labels, alike] of Map.groupBy(sources, ({ record }) => labelsOf(record).join(' '))) {
    if (alike.length < 2) continue;
    const title = `${counted(alike.length, 'source')} have ${labels ? `the same labels, ${labels}` : 'no labels'}.`;
    notes.push(info('same-labels', title, 'They stay separate sources. A label such as arm=a would tell them apart.'));
  }
  if (new Set(deciding.map(({ layout }) => layout.version)).size > 1) {
    const title = 'The result uses schema 5, as one of the recordings does.';
    notes.push(info('schema-raised', title, 'Programs built on dendro before 0.6 cannot open it.'));
  }
  return notes;
}

function copyNotes({ name, copies, overlaps, isSetApart, record }: CombinedSource): Note[] {
  const notes: Note[] = [];
  if (copies.length > 1) {
    // Supporting streams are copied whole, so their overlap says nothing of where the copies meet.
    const supporting = new Set(
      streamsOf(copies.map(({ source }) => source)).flatMap(({ name: stream, supports }) =>
        supports === null ? [] : stream,
      ),
    );
    const span = spanOf(overlaps.filter(({ stream }) => !supporting.has(stream))) ?? spanOf(overlaps);
    const detail = span
      ? `They overlap from ${formatSpan(span)} UTC. ${counted(totalRows(overlaps), 'row')} there would be repeated, and each is kept once.`
      : 'They have no row in common.';
    notes.push(info('copies-joined', `${copies.length} copies of ${name} become one source.`, detail));
  }
  if (new Set(copies.map(({ source }) => labelsOf(source).join())).size > 1) {
    const detail = `It gets those of the copy that reaches furthest: ${labelsOf(record).join(' ')}.`;
    notes.push(warning('labels-differ', `The copies of ${name} have different labels.`, detail));
  }
  const keys = differingKeys(copies.map(({ source }) => [...source.metadata].filter(([key]) => isSingleValue(key))));
  if (keys.length > 0) {
    const detail = `It gets the ${listed(keys)} of the copy that reaches furthest.`;
    notes.push(warning('metadata-differs', `The copies of ${name} have different metadata.`, detail));
  }
  const times = differingKeys(copies.length > 1 ? copies.map(clockOffsetsOf) : []);
  if (times.length > 0) {
    const title = `The copies of ${name} disagree about ${counted(times.length, 'clock offset')}.`;
    notes.push(warning('metadata-differs', title, 'It gets those of the first copy.'));
  }
  if (isSetApart) {
    const detail = 'It is a copy of another, but is given other labels. It gets a new uuid.';
    notes.push(info('copies-set-apart', `${name} stays a source of its own.`, detail));
  }
  return notes;
}

/** Lists are joined, and Cambium's own records tell of one file. */
const isSingleValue = (key: string): boolean => !key.startsWith('cambium.') && !LIST_KEYS.some((list) => list === key);

const clockOffsetsOf = ({ snapshot, source }: Excerpt): [bigint, bigint][] =>
  Array.from(snapshot.clockOffsets(source.id), ({ ts, offset }) => [ts, offset]);

function differingKeys<Key>(copies: readonly (readonly [Key, unknown])[][]): Key[] {
  const byKey = Map.groupBy(copies.flat(), ([key]) => key);
  return [...byKey].filter(([, all]) => new Set(all.map(([, value]) => value)).size > 1).map(([key]) => key);
}

export function forkNotes(forks: readonly DocumentFork[]): Note[] {
  if (forks.length === 0) return [];
  const names = listed([...new Set(forks.map(({ kind, name }) => `${kind}/${name}`))]);
  const detail = `The revision from the later input is current in ${names}. The other stays in the history.`;
  return [warning('documents-forked', 'Documents were revised separately.', detail)];
}
