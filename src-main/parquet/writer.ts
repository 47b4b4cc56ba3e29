import { type Batch, Column, type Field, Table } from '@uwdata/flechette';
import { sum } from '../common/collections.ts';
import { lookahead, submit } from '../compute/pool.ts';
import { encode, toIpc } from './codec.ts';
import { BATCH_BYTES } from './limits.ts';
import { bytesOf, hasDictionary, nullTable } from './columns.ts';
import { type Footer, readFooter } from './footer.ts';
import type { Opened } from './gather.ts';
import { assemble, endToEnd, ParquetJoiner, type Placed, placedFrom } from './join.ts';
import { checkPages, CODEC } from './pages.ts';
import { type Branch, branchesOf, chunksOf } from './project.ts';
import { Repacker } from './repacker.ts';
import { withIntervals } from './retype.ts';
import { beginChecking, checkColumns } from './soundness.ts';
import { ENCODE } from './tasks.ts';

/** One is gathered while those before it are encoded. */
const GROUP_BYTES = BATCH_BYTES / 2;

/** arrow-rs reads no file with more than 32,768. The rest are kept for those that are encoded, which are much larger. */
const MOST_COPIED_GROUPS = 16_000;

/** Not every reader of archives has the others. */
const COPIED_CODECS: number[] = [CODEC.none, CODEC.zstd, CODEC.lz4];

/** Where each of the writer's columns is in a file, which has it in the same type. Undefined for one that it lacks. */
export interface Mapping {
  fields: readonly Field[];
  places: readonly (number | undefined)[];
}

interface Output {
  joiner: ParquetJoiner;
  branches: Branch[];
}

/** Writes any number of tables and files with equal fields as one Parquet file, holding a few row groups in memory. */
export class ParquetWriter {
  readonly #checksLate: boolean;
  readonly #checks: (() => void)[] = [];
  readonly #write: (bytes: Uint8Array) => void;
  readonly #keys: ReadonlyMap<string, string>;
  #output: Output | undefined;
  #pending: Table[] = [];
  #pendingBytes = 0;
  #fields: readonly Field[] = [];
  /** Each waits for a row group that is being encoded. */
  readonly #encoding: (() => void)[] = [];
  #repacker: Repacker | undefined;

  /** With `checksLate`, copies are checked on the pool while they are written, and any later call may throw `DamageFoundLate`. */
  constructor(write: (bytes: Uint8Array) => void, keys: ReadonlyMap<string, string>, checksLate = false) {
    this.#checksLate = checksLate;
    this.#write = write;
    this.#keys = keys;
  }

  add(table: Table): void {
    const bytes = sum(table.children, ({ data }) => sum(data, bytesOf));
    this.#flushRepacked();
    if (this.#pendingBytes + bytes > GROUP_BYTES) this.#flush();
    this.#pending.push(table);
    this.#fields = table.schema.fields;
    this.#pendingBytes += bytes;
    // flechette would write every batch of a column with the first batch's dictionary.
    if (table.schema.fields.some(({ type }) => hasDictionary(type))) this.#flush();
  }

  /**
   * Adds a file's rows by copying its column chunks. It returns false, having added nothing, if they are not stored as the
   * writer's are or the file has too many row groups, and throws before adding anything if they are damaged.
   */
  copy({ file, footer }: Opened, { fields, places }: Mapping): boolean {
    if ((this.#output?.joiner.groupCount ?? 0) + footer.groups.length > MOST_COPIED_GROUPS) return false;
    const theirs = branchesOf(footer);
    const sources = places.map((place) => (place === undefined ? undefined : theirs[place]));
    this.#drain();
    const { joiner, branches: ours } = this.#outputFor(fields);
    const taken = footer.groups.flatMap((group) =>
      sources.flatMap((branch) => (branch ? chunksOf(group, branch) : [])),
    );
    if (
      !taken.every(({ codec }) => COPIED_CODECS.includes(codec)) ||
      !sources.every((branch, index) => !branch || isStoredAlike(branch, ours[index]))
    )
      return false;
    checkPages(file, footer);
    const columns = places.flatMap((place) => place ?? []);
    if (this.#checksLate) this.#checks.push(beginChecking(file, columns));
    else checkColumns(file, footer, columns);
    this.#awaitChecks(lookahead());

    const absent = fields.filter((_, index) => !sources[index]);
    for (const group of footer.groups.filter(({ rows }) => rows > 0)) {
      const nulls = nullColumns(absent, group.rows).values();
      const placed = sources.flatMap((branch) =>
        branch ? chunksOf(group, branch).map((chunk) => placedFrom(file, chunk)) : (nulls.next().value ?? []),
      );
      joiner.addGroup(group.rows, placed);
    }
    return true;
  }

  /** As `copy`, but its rows are packed with ZSTD, together with their neighbours'. It returns false if they are damaged too. */
  repack(opened: Opened, { fields, places }: Mapping): boolean {
    this.#flush();
    const repacker = (this.#repacker ??= new Repacker(fields, this.#outputFor(fields).branches));
    if (repacker.bytes + opened.footer.decodedBytes > GROUP_BYTES) this.#flushRepacked();
    return repacker.add(opened, places);
  }

  finish(): void {
    this.#drain();
    this.#awaitChecks(0);
    if (!this.#output) throw new Error('A Parquet file needs at least one part');
    this.#output.joiner.finish();
  }

  #awaitChecks(leaving: number): void {
    for (const finish of this.#checks.splice(0, this.#checks.length - leaving)) finish();
  }

  #outputFor(fields: readonly Field[]): Output {
    this.#fields = fields;
    return this.#output ?? this.#begin(readFooter(encode(nullTable(fields, 0), this.#keys)));
  }

  #begin(footer: Footer): Output {
    return (this.#output = {
      joiner: new ParquetJoiner(this.#write, withIntervals(footer, this.#fields)),
      branches: branchesOf(footer),
    });
  }

  #flush(): void {
    const [first] = this.#pending;
    if (!first) return;
    const batchesOf = (index: number): Batch<unknown>[] =>
      this.#pending.flatMap((table) => table.getChildAt(index).data);
    const columns = first.schema.fields.map(({ type }, index) => new Column(batchesOf(index), type));
    this.#pending = [];
    this.#pendingBytes = 0;
    const ipc = toIpc(new Table(first.schema, columns));
    const finish = submit(ENCODE, ipc.length, () => ({ ipc, keys: this.#keys }));
    this.#encoding.push(() => this.#addGroups(finish()));
    this.#writeEncoded(lookahead());
  }

  #flushRepacked(): void {
    const finish = this.#repacker?.flush();
    if (!finish) return;
    this.#encoding.push(() => {
      const { rows, columns } = finish();
      this.#output?.joiner.addGroup(rows, columns);
    });
    this.#writeEncoded(lookahead());
  }

  #drain(): void {
    this.#flushRepacked();
    this.#flush();
    this.#writeEncoded(0);
  }

  #writeEncoded(leaving: number): void {
    for (const finish of this.#encoding.splice(0, this.#encoding.length - leaving)) finish();
  }

  #addGroups(file: Uint8Array): void {
    const footer = readFooter(file);
    const { joiner } = this.#output ?? this.#begin(footer);
    for (const { rows, chunks } of footer.groups)
      joiner.addGroup(
        rows,
        chunks.map((chunk) => placedFrom(file, chunk)),
      );
  }
}

export function writeInMemory(keys: ReadonlyMap<string, string>, fill: (writer: ParquetWriter) => void): Uint8Array {
  const chunks: Uint8Array[] = [];
  const writer = new ParquetWriter((bytes) => chunks.push(bytes), keys);
  fill(writer);
  writer.finish();
  return Buffer.concat(chunks);
}

/**
 * Returns a function that puts the columns of files with one row group, and the same rows, side by side under these fields.
 * It gives undefined if they are not stored as the fields would be.
 */
export function sideBySide(fields: readonly Field[]): (files: Uint8Array[]) => Uint8Array | undefined {
  const layout = readFooter(encode(nullTable(fields, 0)));
  const ours = branchesOf(layout);
  return (files) => {
    const opened = files.map((file) => ({ file, footer: readFooter(file) }));
    const theirs = opened.flatMap(({ footer }) => branchesOf(footer));
    if (!ours.every((branch, place) => isStoredAlike(branch, theirs[place]))) return undefined;
    const columns = opened.flatMap(({ file, footer }) =>
      footer.groups.flatMap(({ chunks }) => chunks.map((chunk) => placedFrom(file, chunk))),
    );
    return assemble(layout, [{ rows: opened[0]?.footer.rows ?? 0, columns }]);
  };
}

const STORAGE = ['type', 'width', 'repetition', 'children'] as const;

const isStoredAlike = (a: Branch, b: Branch | undefined): boolean =>
  a.elements.length === b?.elements.length &&
  a.elements.every((own, index) => STORAGE.every((key) => own[key] === b.elements[index]?.[key]));

/** For each field, its leaves. */
function nullColumns(fields: readonly Field[], rows: number): Placed[][] {
  if (fields.length === 0) return [];
  const file = encode(nullTable(fields, rows));
  const footer = readFooter(file);
  // A long file has several row groups, whose pages can follow one another.
  return branchesOf(footer).map(({ firstLeaf, leaves }) =>
    Array.from({ length: leaves }, (_, leaf) =>
      endToEnd(
        footer.groups
          .flatMap(({ chunks }) => chunks.slice(firstLeaf + leaf, firstLeaf + leaf + 1))
          .map((chunk) => placedFrom(file, chunk)),
      ),
    ),
  );
}
