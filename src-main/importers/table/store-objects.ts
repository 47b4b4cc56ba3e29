// Stores a table's rows by way of JSON, so that they get the columns that recording them would give.

import type { Editor } from '../../archive/editor.ts';
import type { Row } from '../../archive/records.ts';
import { PART } from '../../archive/snapshot.ts';
import { getOrAdd, sum } from '../../common/collections.ts';
import { later } from '../../common/span.ts';
import { encodeObjects } from '../../encoders/json/encoder.ts';
import { asBuffer } from '../../encoders/json/members.ts';
import { addChecked } from '../../stream/seal.ts';
import type { Importing } from '../importing.ts';
import { type Scan, type Scanner, scanTable, type Table } from './scan.ts';
import { Sorter } from './sorter.ts';

/** Streams whose rows take turns each fill a segment at once. Past this many rows in all, it is leaner to sort. */
const MOST_WAITING = 8 * PART.rows;

export async function storeObjects(
  table: Table,
  { streams, isInOrder }: Scan,
  [editor, sourceId]: [Editor, number],
  importing: Importing,
): Promise<void> {
  const packer = new Packer(editor, sourceId);
  const scanner = (step: string, row: Scanner['row']): Scanner => ({
    needsObjects: true,
    row,
    refuse: () => undefined,
    progress: (_path, fraction) => importing.step(step, fraction),
  });
  const waiting = sum(streams, ({ rows, bytes }) =>
    Math.min(PART.rows, Math.max(rows, (PART.rows * bytes) / PART.bytes)),
  );
  if (isInOrder && waiting <= MOST_WAITING) {
    await scanTable(
      table,
      scanner('Sealing', ({ name }, time, object) => packer.add(name, time, object())),
    );
    packer.flush();
    return;
  }

  using scratch = importing.newScratch();
  using sorter = new Sorter(scratch.path);
  const scan = await scanTable(
    table,
    scanner('Gathering the rows to sort', ({ id }, time, object) => sorter.add(id, time, object())),
  );
  const count = sum(scan.streams, ({ rows }) => rows);
  importing.step('Sorting');
  let [done, previous] = [0, 0n];
  for (const { stream, ts, object } of sorter.sorted()) {
    if (stream !== previous) packer.flush();
    packer.add(scan.streams[Number((previous = stream))]?.name ?? '', ts, object);
    if (done++ % 1000 === 0) importing.step('Sealing', done / count);
  }
  packer.flush();
}

interface Waiting {
  rows: Row[];
  bytes: number;
  latest: bigint | undefined;
}

/** Takes each stream's rows in time order, and seals them. */
class Packer {
  readonly #editor: Editor;
  readonly #sourceId: number;
  readonly #streams = new Map<string, Waiting>();

  constructor(editor: Editor, sourceId: number) {
    this.#editor = editor;
    this.#sourceId = sourceId;
  }

  add(stream: string, time: bigint, object: string): void {
    const waiting = getOrAdd(this.#streams, stream, () => ({ rows: [], bytes: 0, latest: undefined }));
    const ts = (waiting.latest = waiting.latest === undefined ? time : later(time, waiting.latest + 1n));
    waiting.rows.push({ ts, wallOffset: 0n, bytes: Buffer.from(object) });
    waiting.bytes += object.length;
    if (waiting.rows.length >= PART.rows || waiting.bytes >= PART.bytes) this.#seal(stream, waiting);
  }

  /** Ends every stream so far. */
  flush(): void {
    for (const [stream, waiting] of this.#streams) this.#seal(stream, waiting);
    this.#streams.clear();
  }

  #seal(stream: string, waiting: Waiting): void {
    // Every row was checked when it was read.
    const segment = encodeObjects({ skipRow: () => undefined }, waiting.rows.splice(0), ({ bytes }) => asBuffer(bytes));
    if (segment) addChecked(this.#editor, { sourceId: this.#sourceId, stream }, segment);
    waiting.bytes = 0;
  }
}
