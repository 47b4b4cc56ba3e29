// Which encoder reads a source: one of the user's, or one of Cambium's own.

import type { Row, SourceRecord } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { CambiumError, ignoring, isUnreadable } from '../common/errors.ts';
import { listed } from '../common/words.ts';
import type { SourceInfo } from '../contract/catalog.ts';
import type { EncoderModules } from '../contract/encoders.ts';
import { streamNamesOf } from '../contract/totals.ts';
import type { Encoder } from './encoder.ts';
import { isJsonRow, isJsonSegment, jsonEncoder } from './json/encoder.ts';
import { loadEncoder } from './load.ts';
import { rezolusEncoder } from './rezolus/encoder.ts';
import { isRezolusRow, isRezolusSegment } from './rezolus/recognise.ts';

const BUILT_IN = [jsonEncoder, rezolusEncoder];

/** How many streams are sampled before a source with no `encoder` key is given up on. */
const SAMPLED_STREAMS = 3;

interface Loaded {
  encoder: Encoder;
  module: string;
  /** Given for this very call, rather than installed for all. */
  isGiven: boolean;
}

export class Encoders {
  readonly #loaded: readonly Loaded[];
  readonly #chosen = new Set<Encoder>();

  constructor(loaded: readonly Loaded[] = []) {
    this.#loaded = loaded;
  }

  static async load({ given, installed }: EncoderModules): Promise<Encoders> {
    const loaded: Loaded[] = [];
    for (const module of new Set(given)) loaded.push({ encoder: await loadEncoder(module), module, isGiven: true });
    for (const module of installed) {
      // A broken one must not keep every archive from opening. The settings say what is wrong with it.
      const encoder = await loadEncoder(module).catch(() => undefined);
      if (encoder) loaded.push({ encoder, module, isGiven: false });
    }
    return new Encoders(loaded);
  }

  /** For a writer's own sources. */
  static only(encoder: Encoder): Encoders {
    return new Encoders([{ encoder, module: encoder.name, isGiven: true }]);
  }

  /** The encoder of a source that `choose` has seen. */
  of({ encoder: name }: Pick<SourceInfo, 'encoder'>): Encoder | undefined {
    return this.#loaded.find(({ encoder }) => encoder.name === name)?.encoder ?? builtIn(name);
  }

  /** The one whose version the source names. Where either side has no version, a given encoder is trusted. */
  choose(snapshot: Snapshot, source: SourceRecord, streams: ReadonlySet<string>): Encoder | undefined {
    const named = encoderNameOf(snapshot, source, streams);
    const fits = ({ encoder, isGiven }: Loaded): boolean =>
      isGiven && (named === undefined || encoder.version === undefined);
    const encoder = this.of({ encoder: named ?? null }) ?? this.#loaded.find(fits)?.encoder;
    if (encoder) this.#chosen.add(encoder);
    return encoder;
  }

  /** An encoder that was given, and fits none of these sources, is surely the wrong one. */
  requireFit(sources: readonly SourceInfo[]): void {
    const unfit = this.#loaded.find(({ encoder, isGiven }) => isGiven && !this.#chosen.has(encoder));
    if (!unfit || sources.length === 0) return;
    const written = new Set(sources.flatMap(({ metadata, encoder }) => metadata.get('encoder') ?? encoder ?? []));
    throw mismatch([...written], unfit.encoder);
  }

  get versions(): (string | null)[] {
    return this.#loaded.map(({ encoder }) => encoder.version ?? null);
  }

  /** The users' modules that were chosen, for a command line that does the same. */
  get modules(): string[] {
    return this.#loaded.filter(({ encoder }) => this.#chosen.has(encoder)).map(({ module }) => module);
  }
}

export function builtIn(name: string | null): Encoder | undefined {
  return BUILT_IN.find((encoder) => encoder.name === name);
}

export function mismatch(written: readonly string[], { name }: Encoder): CambiumError {
  const names = listed(written.map((version) => `"${version}"`));
  return new CambiumError('encoder-mismatch', `The rows were written for the encoder ${names}, not for "${name}".`);
}

/** The version that the source names. Archives converted by Rezolus name none, and are told by their content. */
export function encoderNameOf(
  snapshot: Snapshot,
  source: SourceRecord,
  streams: ReadonlySet<string>,
): string | undefined {
  if (source.metadata.has('encoder')) return source.metadata.get('encoder');

  const isRow = (row: Row, stream: string): boolean => isRezolusRow({ stream, streams }, row);
  return looksLike(snapshot, source.id, streams, isRezolusSegment, isRow) ? rezolusEncoder.name : undefined;
}

/** For a source whose metadata is lost. */
export const isJsonSource = (snapshot: Snapshot, sourceId: number): boolean =>
  looksLike(snapshot, sourceId, streamNamesOf({ streams: snapshot.streams(sourceId) }), isJsonSegment, isJsonRow);

function looksLike(
  snapshot: Snapshot,
  sourceId: number,
  streams: ReadonlySet<string>,
  isSegment: (bytes: Uint8Array) => boolean,
  isRow: (row: Row, stream: string) => boolean,
): boolean {
  return [...streams].slice(0, SAMPLED_STREAMS).some((stream) => {
    const key = { sourceId, stream };
    // The first sample that is not damaged decides.
    for (const { seq } of snapshot.segments(key).slice(0, 2)) {
      const answer = ignoring(isUnreadable, () => isSegment(snapshot.segmentBytes(key, seq)));
      if (answer !== undefined) return answer;
    }
    return ignoring(isUnreadable, () => {
      const [[row] = []] = snapshot.liveParts(key);
      return row !== undefined && isRow(row, stream);
    });
  });
}
