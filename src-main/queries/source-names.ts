import type { SourceRecord } from '../archive/records.ts';
import { claimName } from '../common/words.ts';

/** The labels that best say what a source is, in order. */
const NAMING_LABELS = ['name', 'host', 'hostname', 'node', 'service', 'source'];

/** In the metadata of a recording that came with no labels. A label would become one of all its series. */
export const NAME_KEY = 'cambium.name';

type Labelled = Pick<SourceRecord, 'id' | 'labels' | 'metadata'>;

/** A short name for each source. Where two would share one, the labels that tell them apart are added. */
export function nameSources(sources: readonly Labelled[]): string[] {
  const sharedKeys = new Map(Array.from(Map.groupBy(sources, baseName), ([base, peers]) => [base, keysAlikeIn(peers)]));
  const [taken, lastNumbers] = [new Set<string>(), new Map<string, number>()];
  return sources.map((source) => {
    const telling = [...source.labels].filter(([key]) => !sharedKeys.get(baseName(source))?.has(key));
    const wanted = [...new Set([baseName(source), ...telling.map(([, value]) => value)])].join(' ');
    // Counting on from the last number keeps a thousand sources of one name from each trying all the others'.
    return claimName(wanted, taken, () => {
      const number = (lastNumbers.get(wanted) ?? 1) + 1;
      lastNumbers.set(wanted, number);
      return `${wanted} ${number}`;
    });
  });
}

function keysAlikeIn(peers: readonly Labelled[]): Set<string> {
  const alike = [...(peers[0]?.labels ?? [])].filter(([key, value]) =>
    peers.every(({ labels }) => labels.get(key) === value),
  );
  return new Set(alike.map(([key]) => key));
}

function baseName({ id, labels, metadata }: Labelled): string {
  const candidates = [...NAMING_LABELS.map((key) => labels.get(key)), ...labels.values(), metadata.get(NAME_KEY)];
  return candidates.find((value) => value?.trim()) ?? `source ${id}`;
}
