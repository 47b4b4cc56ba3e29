import type { SourceRecord } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import type { StreamTotals } from '../contract/catalog.ts';
import type { Encoder } from './encoder.ts';
import { jsonEncoder } from './json/encoder.ts';
import { rezolusEncoder } from './rezolus/encoder.ts';
import { isRezolusRow, isRezolusSegment } from './rezolus/recognise.ts';

const ENCODERS = [jsonEncoder, rezolusEncoder];

/** How many streams are sampled before a source with no `encoder` key is given up on. */
const SAMPLED_STREAMS = 3;

export function encoderNamed(version: string | null | undefined): Encoder | undefined {
  return ENCODERS.find((encoder) => encoder.version === version);
}

/** The encoder that the source names. Archives converted by Rezolus name none, and are told by their content. */
export function chooseEncoder(
  snapshot: Snapshot,
  source: SourceRecord,
  streams: readonly StreamTotals[],
): Encoder | undefined {
  if (source.metadata.has('encoder')) return encoderNamed(source.metadata.get('encoder'));

  const names = new Set(streams.map(({ name }) => name));
  const isRezolus = streams.slice(0, SAMPLED_STREAMS).some(({ name: stream }) => {
    const key = { sourceId: source.id, stream };
    const [segment] = snapshot.segments(key);
    if (segment) return isRezolusSegment(snapshot.segmentBytes(key, segment.seq));
    const [[row] = []] = snapshot.liveParts(key);
    return row !== undefined && isRezolusRow({ stream, streams: names }, row);
  });
  return isRezolus ? rezolusEncoder : undefined;
}

/** A program that refuses an archive holding all of these encoders' sources, though it reads some of them. */
export function readerRefusing(
  named: readonly (string | undefined)[],
  used: readonly (string | null)[],
): string | undefined {
  const isForeign = (version: string | undefined): boolean =>
    version !== undefined && version !== rezolusEncoder.version;
  return used.includes(rezolusEncoder.version) && named.some(isForeign) ? 'Rezolus' : undefined;
}
