// All that a reader can see of a source besides its rows and labels, and how that stands against what was signed.

import { stringify } from 'lossless-json';
import type { SourceRecord } from '../archive/records.ts';
import { LIST_KEYS, type ListKey, readList, withList } from '../archive/reserved-keys.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { toJson } from '../common/json.ts';
import { isChainKey } from '../contract/provenance.ts';
import { findingAbout, type SourceFinding } from './findings.ts';
import { sha256 } from './forms.ts';
import type { SourceContents } from './records.ts';
import { type Records, seriesOf, standingOf } from './series.ts';
import type { Store } from './store.ts';

type Contents = Omit<SourceContents, 'tails'>;
type Standings = Map<string, ReturnType<typeof standingOf>>;

/** A recorder sets each of these anew as it adds to that list. */
const SET_WITH = new Map<string, ListKey>([
  ['producer_epoch', 'producer_epochs'],
  ['cambium.keep', 'writer_sessions'],
]);

const entriesOf =
  ({ metadata }: SourceRecord, key: ListKey): Records =>
  () =>
    (readList(metadata, key) ?? []).map((entry) => ({ content: stringify(entry) ?? '' }));

const callerRowsOf =
  ({ callerStore }: Snapshot, sourceId: number, stream: string): Records =>
  () =>
    Iterator.from(callerStore.rows({ sourceId, stream })).map(({ id, ts, bytes }) => ({
      id,
      heading: String(ts),
      content: bytes,
    }));

const clockOffsetsOf =
  (snapshot: Snapshot, sourceId: number): Records =>
  () =>
    Iterator.from(snapshot.clockOffsets(sourceId)).map(({ id, ts, offset }) => ({
      id,
      content: `${ts} ${offset}`,
    }));

/** A list counts as empty here, since its entries are signed apart. The chain itself is not part of what it signs. */
function metadataOf({ metadata }: SourceRecord): Contents['metadata'] {
  const lists = LIST_KEYS.filter((key) => readList(metadata, key));
  const emptied = lists.reduce((rest, key) => withList(rest, key, []), metadata);
  return [...emptied]
    .filter(([key]) => !isChainKey(key.replace(/^cambium\.replaced\./, '')))
    .map(([name, value]) => ({ name, digest: sha256(value) }));
}

/** Each with its whole history. */
function documentsOf({ documents }: Snapshot): Contents['documents'] {
  const digests = new Map<string, Contents['documents'][number]>();
  for (const { kind, name, uuid, schema, body, created, supersedes } of documents.revisions()) {
    const key = toJson([kind, name]);
    const revision = toJson([digests.get(key)?.digest ?? null, uuid, schema, body, created, supersedes]);
    digests.set(key, { kind, name, digest: sha256(revision) });
  }
  return [...digests.values()];
}

export function listContents(snapshot: Snapshot, record: SourceRecord, store: Store): Contents {
  const { id } = record;
  return {
    complete: record.complete,
    clockAnchor: String(record.clockAnchor),
    metadata: metadataOf(record),
    lists: LIST_KEYS.map((name) => ({ name, ...seriesOf(entriesOf(record, name)()) })),
    callerStore: snapshot.callerStore
      .totals(id)
      .map(({ name }) => ({ name, ...seriesOf(callerRowsOf(snapshot, id, name)()) })),
    clockOffsets: seriesOf(clockOffsetsOf(snapshot, id)()),
    documents: documentsOf(snapshot),
    notes: store.idsOf('annotation').flatMap((note) => store.versions('annotation', note).map(({ hash }) => hash)),
  };
}

function compareDigests(
  signed: readonly { name: string; digest: string }[],
  present: readonly { name: string; digest: string }[],
): Standings {
  const digests = new Map(present.map(({ name, digest }) => [name, digest]));
  return new Map([
    ...present.map(({ name }) => [name, 'grown'] as const),
    ...signed.map(({ name, digest }) => [name, digests.get(name) === digest ? 'unchanged' : 'changed'] as const),
  ]);
}

function findingsOf(standings: Standings, what: string): SourceFinding[] {
  const { changed = [], grown = [] } = Object.groupBy(standings.keys(), (name) => standings.get(name) ?? 'unchanged');
  return [
    ...findingAbout('changed', changed, `Signed ${what} differ or are gone`),
    ...findingAbout('grown', grown, `No signature covers ${what} added since`),
  ];
}

/** `now` is what `listContents` gives. */
export function compareContents(
  signed: Contents,
  now: Contents,
  snapshot: Snapshot,
  record: SourceRecord,
): SourceFinding[] {
  const signedAs = <Named extends { name: string }>(all: readonly Named[], name: string): Named | undefined =>
    all.find((each) => each.name === name);
  const lists = new Map(LIST_KEYS.map((key) => [key, standingOf(entriesOf(record, key), signedAs(signed.lists, key))]));
  const metadata = compareDigests(signed.metadata, now.metadata);
  for (const [key, standing] of lists)
    if (standing !== 'unchanged' && metadata.get(key) !== 'changed') metadata.set(key, standing);
  for (const [key, list] of SET_WITH)
    if (metadata.get(key) === 'changed' && record.metadata.has(key) && lists.get(list) === 'grown')
      metadata.set(key, 'grown');

  const callerNames = new Set([...signed.callerStore, ...now.callerStore].map(({ name }) => name));
  const callerStore: Standings = new Map(
    Array.from(callerNames, (name) => [
      name,
      standingOf(callerRowsOf(snapshot, record.id, name), signedAs(signed.callerStore, name)),
    ]),
  );
  const titled = (documents: Contents['documents']): { name: string; digest: string }[] =>
    documents.map(({ kind, name, digest }) => ({
      name: `${kind.replace(/[%/]/g, encodeURIComponent)}/${name}`,
      digest,
    }));
  const documents = compareDigests(titled(signed.documents), titled(now.documents));

  // A recorder that resumes a source starts a writer session, and may finish it or not.
  const wasResumed = lists.get('writer_sessions') === 'grown';
  const others: Standings = new Map([
    ['clock offsets', standingOf(clockOffsetsOf(snapshot, record.id), signed.clockOffsets)],
    ['its clock anchor', signed.clockAnchor === now.clockAnchor ? 'unchanged' : 'changed'],
    ['whether it is complete', signed.complete === now.complete || wasResumed ? 'unchanged' : 'changed'],
    ['notes', new Set(signed.notes).isSubsetOf(new Set(now.notes)) ? 'unchanged' : 'changed'],
  ]);
  return [
    ...findingsOf(metadata, 'entries of its metadata'),
    ...findingsOf(callerStore, 'entries of its caller store'),
    ...findingsOf(documents, 'documents'),
    ...findingsOf(others, 'records'),
  ];
}
