// Retention of one source through an open writer or editor. The cut is the evict operation's, in whole segments.

import type { Editor } from '../archive/editor.ts';
import { sum } from '../common/collections.ts';
import { CambiumError, refuse } from '../common/errors.ts';
import { ALL_TIME, earlier, later } from '../common/span.ts';
import type { WriterRequests } from '../contract/handles.ts';
import type { Evicted } from '../contract/writing.ts';
import type { Encoders } from '../encoders/choose.ts';
import { consumersOf } from '../follow/consumers.ts';
import { applyCut } from '../operations/evict/apply.ts';
import { callerCut, planCut, refuseUnsoundCut, removesAnything, survivingSpan } from '../operations/evict/cut.ts';
import { holdsOn } from '../operations/evict/holds.ts';
import type { SourceCut } from '../operations/evict/pass.ts';
import { unwatchedJob } from '../operations/support/job.ts';
import { totalRows } from '../operations/support/reporting.ts';
import { describeSource } from '../queries/catalog.ts';

type EvictRequest = WriterRequests['evict'];

/** The streams and caller store names that a pass selects. */
export async function selectNames(editor: Editor, { sourceId, streams }: EvictRequest): Promise<Set<string>> {
  const names = new Set([...editor.streams(sourceId), ...editor.callerStore.totals(sourceId)].map(({ name }) => name));
  for (const name of names) if (streams && !(await streams(name))) names.delete(name);
  return names;
}

/** Call it in a transaction. */
export async function evictNames(
  editor: Editor,
  encoders: Encoders,
  request: EvictRequest,
  names: ReadonlySet<string>,
): Promise<Evicted> {
  refuse(editor.obstacleToDeleting());
  const job = unwatchedJob(encoders);
  const source = describeSource(editor, encoders, editor.source(request.sourceId));
  const { before: cutoff, unsealed = 'keep', ignoreConsumers } = request;
  const holds = ignoreConsumers ? [] : holdsOn(source, names, consumersOf(editor, encoders));
  const cut = planCut(editor, source, { names, cutoff, unsealed, holds, ignorePins: false, cutsSegments: false }, job);
  refuseUnsoundCut(editor, cut, encoders);
  if (request.callerFloor) cut.callerFloors = await askFloors(editor, cut, names, request.callerFloor);
  if (removesAnything(cut)) applyCut(editor, cut, () => undefined);

  const removed = cut.streams.flatMap((stream) => stream.removed);
  return {
    segments: removed.length,
    sealedRows: totalRows(removed),
    liveRows: totalRows(cut.streams.flatMap(({ dropped }) => dropped)),
    callerRows: sum(cut.callerFloors, ({ entries }) => entries),
    heldStreams: [],
    heldBy: cut.holds.map(({ consumer }) => consumer),
  };
}

async function askFloors(
  editor: Editor,
  { source, streams, cutoff }: SourceCut,
  names: ReadonlySet<string>,
  floorOf: NonNullable<EvictRequest['callerFloor']>,
): Promise<SourceCut['callerFloors']> {
  const oldestRows = new Map(streams.map((cut) => [cut.stream.name, survivingSpan(cut)?.first]));
  const floors: SourceCut['callerFloors'] = [];
  for (const { name } of editor.callerStore.totals(source.id)) {
    if (!names.has(name)) continue;
    const floor: unknown = await floorOf(name, oldestRows.get(name) ?? null);
    if (typeof floor !== 'bigint') throw new CambiumError('usage', `callerFloor must return a bigint for ${name}.`);
    floors.push(callerCut(editor, source.id, name, later(ALL_TIME.from, earlier(floor, cutoff))));
  }
  return floors.filter(({ entries }) => entries > 0);
}
