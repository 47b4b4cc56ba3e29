// Whether segments can share one file.

import { isDeepStrictEqual } from 'node:util';
import type { Field } from '@uwdata/flechette';
import { isUnreadable } from '../../common/errors.ts';
import { listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { Encoder } from '../../encoders/encoder.ts';
import type { FileKeys } from '../../encoders/module.ts';
import { readFields } from '../../parquet/codec.ts';
import { BATCH_BYTES } from '../../parquet/limits.ts';
import { hasDictionary } from '../../parquet/columns.ts';
import { type Footer, readFooter } from '../../parquet/footer.ts';
import { hasSmallChunks, type Opened } from '../../parquet/gather.ts';
import { CODEC } from '../../parquet/pages.ts';
import type { Piece } from '../../stream/piece.ts';
import { fieldKey } from '../../stream/schema.ts';
import { type Fit, FULL } from './runs.ts';

export interface Merging {
  stream: string;
  encoder: Encoder | undefined;
  policy: NonNullable<Request<'compact'>['columns']>;
}

/** Encoding a run again takes time and memory by its decoded size. Each of its segments also costs something for each column. */
const MOST_DECODED_BYTES = 96 * 2 ** 20;
/** Decoded, as much as the largest segments that Rezolus writes itself. */
const MOST_COPIED_BYTES = 512 * 2 ** 20;
const COLUMN_OVERHEAD_BYTES = 600;

export class RunFit implements Fit<Piece> {
  keys: FileKeys | undefined;
  /** The distinct schemas of the run, in order. */
  readonly schemas: Field[][] = [];
  readonly #merging: Merging;
  readonly #fields = new Map<string, Field>();
  #schemaKey: string | undefined;
  #hasNarrowKeys = false;
  #segments = 0;
  #rows = 0;
  #decodedBytes = 0;

  constructor(merging: Merging) {
    this.#merging = merging;
  }

  /** How many rows the Parquet files have. */
  get rows(): number {
    return this.#rows;
  }

  offer(piece: Piece): string | undefined {
    const { bytes: file } = piece.read();
    try {
      return this.take({ file, footer: readFooter(file) });
    } catch (error) {
      if (isUnreadable(error)) return error.kind === 'limit' ? 'a segment is past a limit' : UNREADABLE;
      throw error;
    }
  }

  take({ file, footer }: Opened): string | undefined {
    const fields =
      footer.schemaKey !== undefined && footer.schemaKey === this.#schemaKey ? undefined : readFields(file, footer);
    const added = fields?.filter(({ name }) => !this.#fields.has(name)) ?? [];
    const change = fields && this.#changeIn(fields, added);
    if (change !== undefined) return change;
    const keys = this.keys ? (this.#merging.encoder?.mergeKeys ?? sameKeys)(this.keys, footer.keys) : footer.keys;
    if (!keys) return 'its file metadata changes';
    // Two dictionaries may have more values together than such keys can number.
    if (this.#segments > 0 && this.#hasNarrowKeys) return 'a column is a dictionary with keys of under 32 bits';
    if (footer.rows === 0) return 'a segment has no rows';

    // Under a union, every segment is padded to all the columns.
    const columns = this.#fields.size + added.length;
    const [rows, decodedBytes] = [this.#rows + footer.rows, this.#decodedBytes + footer.decodedBytes];
    const memory = Math.max(decodedBytes, 8 * rows * columns) + (this.#segments + 1) * columns * COLUMN_OVERHEAD_BYTES;
    if (memory > (isWorthCopying(footer) ? MOST_COPIED_BYTES : MOST_DECODED_BYTES)) return FULL;

    for (const field of added) this.#fields.set(field.name, field);
    if (fields) this.schemas.push(fields);
    this.#hasNarrowKeys ||= added.some(({ type }) => hasDictionary(type, 16));
    [this.keys, this.#schemaKey, this.#rows, this.#decodedBytes] = [keys, footer.schemaKey, rows, decodedBytes];
    this.#segments++;
    return undefined;
  }

  #changeIn(fields: readonly Field[], added: readonly Field[]): string | undefined {
    const [first] = this.schemas;
    if (!first) return undefined;
    const exactly = (schema: readonly Field[]): string =>
      schema.map((field) => fieldKey(field) + String(field.nullable)).join();
    if (exactly(first) === exactly(fields)) return undefined;

    const changed = fields.filter((field) => fieldKey(this.#fields.get(field.name) ?? field) !== fieldKey(field));
    if (changed.length > 0)
      return `${listed(
        changed.map(({ name }) => name),
        2,
      )} changes type or meaning`;
    if (this.#merging.policy === 'stop') return COLUMNS_DIFFER;
    if (new Set(fields.map(({ name }) => name)).size < fields.length) return 'a column name is repeated';
    const canShare = this.#merging.encoder?.canShare?.([...this.#fields.values(), ...added]) ?? true;
    return canShare ? undefined : 'a metric changes its configuration';
  }
}

export const UNREADABLE = 'a segment is not readable Parquet';

/** The one reason for a stop that a union overcomes. */
export const COLUMNS_DIFFER = 'columns come or go';

const sameKeys = (run: FileKeys, next: FileKeys): FileKeys | undefined =>
  isDeepStrictEqual(run, next) ? run : undefined;

/** Encoding again pays where chunks are small, or where ZSTD would shrink them and they are quick to decode. */
export const isWorthCopying = (footer: Footer): boolean =>
  !hasSmallChunks(footer) &&
  (footer.decodedBytes > BATCH_BYTES ||
    footer.groups.every(({ chunks }) => chunks.every(({ codec }) => codec === CODEC.zstd)));
