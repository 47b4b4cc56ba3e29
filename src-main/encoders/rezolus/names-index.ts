// The index beside each segment, from which Rezolus lists metrics without opening Parquet. It trusts the index over
// the segment, so one is never carried across a change of columns.

import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { Packr } from 'msgpackr';
import { byUtf8, sortedEntries } from '../../common/collections.ts';
import { BUCKETS_SUFFIX, FORMAT_KEY, isHistogram, labelsIn, LAYOUT_KEY, POWER_KEYS, type Series } from './columns.ts';
import { type Kind, KINDS } from './payload.ts';

const MAGIC = Buffer.from('MNI1');
const MAX_FRAME_BYTES = 64 * 2 ** 20;

const LISTS: Record<Kind, string> = {
  counter: 'counters',
  gauge: 'gauges',
  histogram: 'histograms',
  gaugeHistogram: 'gauge_histograms',
};

interface Listed {
  kind: Kind;
  metric: string;
  labelSets: Map<string, string>[];
  powers: number[];
}

const packer = new Packr({ useRecords: false });
const frame = (entries: [string, unknown][]): Buffer => zstdCompressSync(packer.pack(new Map(entries)));

export function namesIndex(series: readonly Series[], keys: ReadonlyMap<string, string>): Uint8Array {
  const readable = series
    .map(describe)
    .filter(({ labelSets, powers }) => labelSets.length > 0 && powers.every(isPower));
  const ofKind = (kind: Kind): Listed[] => readable.filter((listed) => listed.kind === kind);
  const perKind = (list: (listed: Listed[]) => unknown): [string, unknown][] =>
    KINDS.map((kind) => [LISTS[kind], list(ofKind(kind))]);

  const names = frame([
    ...perKind((listed) => [...new Set(listed.map(({ metric }) => metric))].sort(byUtf8)),
    ['sampling_interval_ms', keys.get('sampling_interval_ms') ?? null],
    ['format', keys.get(FORMAT_KEY) ?? null],
    ['layout', keys.get(LAYOUT_KEY) ?? null],
  ]);

  const histograms = configurations(ofKind('histogram'));
  const gaugeHistograms = configurations(ofKind('gaugeHistogram'));
  // The second frame is optional, and cannot describe a metric that has two configurations.
  if (!histograms || !gaugeHistograms) return Buffer.concat([MAGIC, names]);
  const labels = frame([
    ...perKind((listed) => listed.flatMap(({ metric, labelSets }) => labelSets.map((set) => [metric, set]))),
    ['histogram_configs', histograms],
    ['gauge_histogram_configs', gaugeHistograms],
  ]);
  return Buffer.concat([MAGIC, names, labels]);
}

/** The MessagePack inside a names index, or undefined for any other bytes. */
export function indexFrames(index: Uint8Array): Uint8Array[] | undefined {
  if (!MAGIC.equals(index.subarray(0, MAGIC.length))) return undefined;
  const frames: Uint8Array[] = [];
  // No length lies between the frames, so the decompressor has to say where the first one ends.
  for (let rest = index.subarray(MAGIC.length); rest.length > 0 && frames.length < 2;) {
    const inflated: unknown = zstdDecompressSync(rest, { info: true, maxOutputLength: MAX_FRAME_BYTES });
    const { buffer, engine } = inflated as { buffer: Buffer; engine: { bytesWritten: number } };
    frames.push(buffer);
    rest = rest.subarray(engine.bytesWritten);
  }
  return frames;
}

function describe({ column: { kind, field, metadata }, occupants }: Series): Listed {
  const own = labelsIn(metadata);
  const sets = occupants?.map((occupant) => new Map(own).set('__occupant__', String(occupant))) ?? [new Map(own)];
  return {
    kind,
    metric: metadata.get('metric') ?? (isHistogram(kind) ? field.name.slice(0, -BUCKETS_SUFFIX.length) : field.name),
    labelSets: sets.map((set) => new Map(sortedEntries(set))),
    powers: isHistogram(kind) ? POWER_KEYS.map((key) => Number(metadata.get(key))) : [],
  };
}

const isPower = (power: number): boolean => Number.isInteger(power) && power >= 0 && power <= 64;

function configurations(listed: readonly Listed[]): Map<string, number[]> | undefined {
  const byMetric = new Map(listed.map(({ metric, powers }) => [metric, powers]));
  const agree = listed.every(({ metric, powers }) => byMetric.get(metric)?.join() === powers.join());
  return agree ? new Map(sortedEntries(byMetric)) : undefined;
}
