import type { SourceRecord } from '../archive/records.ts';
import { claimName } from '../common/words.ts';

/** The labels that best say what a source is, in order. */
const NAMING_LABELS = ['name', 'host', 'hostname', 'node', 'service', 'source'];

type Labelled = Pick<SourceRecord, 'id' | 'labels'>;

/** A short name for each source. Where two would share one, the labels that tell them apart are added. */
export function nameSources(sources: readonly Labelled[]): string[] {
  const byBase = Map.groupBy(sources, baseName);
  const taken = new Set<string>();
  return sources.map((source) => {
    const peers = byBase.get(baseName(source)) ?? [];
    const telling = [...source.labels].filter(([key, value]) => peers.some(({ labels }) => labels.get(key) !== value));
    const wanted = [...new Set([baseName(source), ...telling.map(([, value]) => value)])].join(' ');
    return claimName(wanted, taken, (n) => `${wanted} ${n}`);
  });
}

function baseName({ id, labels }: Labelled): string {
  const candidates = [...NAMING_LABELS.map((key) => labels.get(key)), ...labels.values()];
  return candidates.find((value) => value?.trim()) ?? `source ${id}`;
}
