// Which of the inputs' sources are copies of one another, and what each is called in the result.

import type { Snapshot } from '../../archive/snapshot.ts';
import { sortedEntries } from '../../common/collections.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { COLD_KEY } from '../../contract/cold.ts';
import { bytesIn, streamsOf } from '../../contract/totals.ts';
import { describeAll } from '../../queries/catalog.ts';
import { selectSources } from '../../queries/selection.ts';
import { nameSources } from '../../queries/source-names.ts';
import { inputNamed, preferredFirst } from '../content/conflicts.ts';
import { wholeSource } from '../content/excerpt.ts';
import { freshest, joinRecords } from '../content/join-records.ts';
import { joinCopies } from '../content/join.ts';
import type { NewSource } from '../content/publish.ts';
import { type Job, meter } from '../support/job.ts';

type CombineRequest = Request<'combine'>;

export interface CombinedSource extends NewSource {
  name: string;
  /** Whether it was a copy of an earlier one, and is told from that by its new labels. */
  isSetApart: boolean;
}

export function sourcesOf(
  inputs: readonly Snapshot[],
  request: CombineRequest,
  preferred: readonly string[],
  job: Job,
): CombinedSource[] {
  const owners = describeAll(inputs, job.encoders);
  const added = newLabels(owners, request);
  const advance = meter(job, bytesIn(streamsOf([...owners.keys()])));
  // Copies that are given different labels are meant to be compared, not joined.
  const groups = Map.groupBy(owners, ([source]) =>
    source.uuid === null
      ? source
      : JSON.stringify([source.uuid, sortedEntries(added.get(source) ?? new Map<string, string>())]),
  );

  const isAllCold = owners.keys().every(({ metadata }) => metadata.has(COLD_KEY));
  const uuids = new Set<string | null>();
  const sources = [...groups.values()].map((group) => {
    const copies = group.map(([source, snapshot]) => wholeSource(snapshot, source, job.encoders));
    const base = freshest(copies);
    const { uuid, labels, ...rest } = joinRecords(base, copies);
    const isSetApart = uuid !== null && uuids.has(uuid);
    uuids.add(uuid);
    if (!isAllCold) rest.metadata.delete(COLD_KEY);
    const record = {
      ...rest,
      uuid: isSetApart ? null : uuid,
      labels: new Map([...labels, ...(added.get(base.source) ?? [])]),
    };
    return { ...joinCopies(preferredFirst(copies, preferred), job, advance), record, isSetApart };
  });
  const names = nameSources(sources.map(({ record }, index) => ({ ...record, id: index + 1 })));
  return sources.map((source, index) => ({ ...source, name: names[index] ?? '' }));
}

function newLabels(
  owners: ReadonlyMap<SourceInfo, Snapshot>,
  { relabel = [], files }: CombineRequest,
): Map<SourceInfo, Map<string, string>> {
  const sources = [...owners.keys()];
  const added = new Map(sources.map((source) => [source, new Map<string, string>()]));
  for (const { of, labels } of relabel) {
    const file = of === undefined ? undefined : inputNamed(of, files);
    const chosen =
      file === undefined
        ? selectSources(sources, of === undefined ? [] : [of])
        : sources.filter((source) => owners.get(source)?.file === file);
    for (const source of chosen) for (const [key, value] of labels) added.get(source)?.set(key, value);
  }
  return added;
}
