// Which source of an archive a recorder writes to.

import { basename } from 'node:path';
import { call } from '../api/engine.ts';
import { isVacant, obstacleToCreating } from '../archive/vacancy.ts';
import { toNanoseconds } from '../common/duration.ts';
import { CambiumError, refuse } from '../common/errors.ts';
import { listed } from '../common/words.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import { readerRefusing } from '../contract/encoders.ts';
import { labelsOf } from '../contract/totals.ts';

/** In a source's metadata: how much its latest recorder keeps, or nothing if that keeps everything. */
export const KEEP_KEY = 'cambium.keep';

export interface RecordingPlan {
  action: 'create' | 'add' | 'resume';
  /** The source to resume. */
  source: SourceInfo | undefined;
  /** The archive's other sources. */
  others: SourceInfo[];
}

/** The source with exactly these labels is resumed. Without labels, so is an archive's only source. */
export async function planRecording(
  file: string,
  { labels, schema }: { labels: ReadonlyMap<string, string>; schema?: number },
): Promise<RecordingPlan> {
  if (isVacant(file)) {
    refuse(obstacleToCreating(file));
    return { action: 'create', source: undefined, others: [] };
  }
  const { sources, schema: existing } = await call('info', { file });
  if (schema !== undefined && schema !== existing)
    throw new CambiumError('conflict', `${basename(file)} already exists with schema ${existing}, not ${schema}.`);
  const isAlike = (source: SourceInfo): boolean =>
    source.labels.size === labels.size && [...labels].every(([key, value]) => source.labels.get(key) === value);
  const source = sources.findLast(isAlike) ?? (labels.size === 0 ? onlySource(file, sources) : undefined);
  return { action: source ? 'resume' : 'add', source, others: sources.filter((other) => other !== source) };
}

/** Whether `keep` would delete rows that were not recorded on those terms. */
export function shortensKeep({ source }: RecordingPlan, keep: bigint): boolean {
  const before = source?.metadata.get(KEEP_KEY);
  return source !== undefined && source.streams.length > 0 && (!before || keep < toNanoseconds(before));
}

/** A program that reads the archive now, and would refuse it with a new source of this encoder. */
export function readerLost({ action, others }: RecordingPlan, encoder: string): string | undefined {
  const used = others.map((other) => other.encoder);
  const named = others.map(({ metadata }) => metadata.get('encoder'));
  return action === 'add' && !readerRefusing(named, used) ? readerRefusing([encoder], used) : undefined;
}

function onlySource(file: string, sources: readonly SourceInfo[]): SourceInfo | undefined {
  if (sources.length <= 1) return sources[0];
  const names = listed(sources.map((source) => labelsOf(source).join(' ')));
  throw new CambiumError(
    'usage',
    `${basename(file)} has several sources: ${names}. Give the labels of one, or new ones.`,
  );
}
