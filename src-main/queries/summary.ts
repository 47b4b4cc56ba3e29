// An archive at a glance. One that cannot be read has a summary too, which says why.

import { statSync } from 'node:fs';
import { listedArchive } from '../archive/folder.ts';
import { readArchive } from '../archive/read.ts';
import { walBytes } from '../archive/sidecars.ts';
import { TolerantSnapshot } from '../archive/tolerant.ts';
import { attempt, briefFailure, CambiumError } from '../common/errors.ts';
import { later, spanOf } from '../common/span.ts';
import type { ArchiveInfo } from '../contract/catalog.ts';
import { isColdArchive } from '../contract/cold.ts';
import { describeHole } from '../contract/holes.ts';
import type { ArchiveSummary } from '../contract/maintenance.ts';
import { hasChain } from '../contract/provenance.ts';
import { liveRowsIn, rowsIn, spanOfSources, streamsOf } from '../contract/totals.ts';
import type { ReadContext } from '../stream/reader.ts';
import { describeArchive } from './catalog.ts';

/** A whole folder waits behind an archive that is locked. */
const WAIT_MILLISECONDS = 500;

export async function summaryOf(file: string, context: ReadContext): Promise<ArchiveSummary> {
  context.throwIfCancelled();
  // Taken first, so that a write meanwhile makes the summary stale.
  const { revision } = listedArchive(file);
  try {
    const info = await readArchive(
      file,
      (snapshot) => describeArchive(new TolerantSnapshot(snapshot), context.encoders),
      WAIT_MILLISECONDS,
    );
    const [hole] = info.holes;
    const problem = hole
      ? { kind: 'damaged' as const, message: `Part of it is damaged: ${describeHole(hole, info.sources)}.` }
      : null;
    return { ...figuresOf(info), revision, problem };
  } catch (error) {
    if (!(error instanceof CambiumError) || error.kind === 'cancelled') throw error;
    const own = attempt(() => statSync(file).size) ?? 0;
    const wal = attempt(() => walBytes(file)) ?? 0;
    return {
      ...figuresOf({ file, bytes: own + wal, walBytes: wal, sources: [] }),
      revision,
      problem: briefFailure(error),
    };
  }
}

function figuresOf({
  file,
  bytes,
  walBytes: wal,
  sources,
}: Pick<ArchiveInfo, 'file' | 'bytes' | 'walBytes' | 'sources'>): Omit<ArchiveSummary, 'revision' | 'problem'> {
  const streams = streamsOf(sources);
  const stretches = sources.flatMap(({ thinned }) => thinned);
  const thinned = spanOf(stretches);
  const labels = Map.groupBy(
    sources.flatMap((source) => [...source.labels]),
    ([key]) => key,
  );
  return {
    file,
    bytes,
    walBytes: wal,
    rows: rowsIn(streams),
    liveRows: liveRowsIn(streams),
    span: spanOfSources(sources) ?? null,
    labels: new Map(
      Array.from(labels, ([key, pairs]) => [key, [...new Set(pairs.map(([, value]) => value))].join(', ')]),
    ),
    uuids: sources.flatMap(({ uuid }) => uuid ?? []),
    isFinished: sources.every(({ complete }) => complete),
    isCold: isColdArchive(file, sources),
    isSigned: hasChain(sources),
    thinned: thinned ? { ...thinned, every: stretches.map(({ every }) => every).reduce(later) } : null,
  };
}
