// Walks a tail's rows. A row can depend on earlier ones, its anchors, for its schema or its cells' metadata.

import type { Row } from '../../archive/records.ts';
import { messageOf } from '../../common/errors.ts';
import { ANCHOR_GONE, SUPPORT_GONE } from '../encoder.ts';
import type { EncodeContext, StreamContext } from '../module.ts';
import * as payload from './payload.ts';

export const OCCUPANTS = '/occupants';

export const PARSERS = {
  cell: payload.parseCellRow,
  group: payload.parseGroupRow,
  long: payload.parseLongRow,
  occupant: payload.parseOccupantRow,
};

type RowLayout = keyof typeof PARSERS;

export function layoutOf({ stream, streams }: StreamContext): RowLayout {
  if (stream.endsWith(OCCUPANTS)) return 'occupant';
  if (streams.has(stream + OCCUPANTS)) return 'long';
  return stream.includes('/') ? 'group' : 'cell';
}

/** The rows that parse. The others go to `skip`. */
export function* parsed<Payload>(
  rows: readonly Row[],
  parse: (bytes: Uint8Array) => Payload,
  skip?: (row: Row, reason: string) => void,
): Generator<[Row, Payload]> {
  for (const row of rows) {
    let content: Payload;
    try {
      content = parse(row.bytes);
    } catch (error) {
      skip?.(row, `it is not a Rezolus row (${messageOf(error)})`);
      continue;
    }
    yield [row, content];
  }
}

/** The group or long rows whose schema is known, each with that schema. */
export function* anchored<Payload extends payload.Heading>(
  context: EncodeContext,
  rows: readonly Row[],
  parse: (bytes: Uint8Array) => Payload,
): Generator<[Row, Payload, payload.ByKind<payload.Member>]> {
  const schemas = new Map<string, payload.ByKind<payload.Member>>();
  for (const [, { hash, schema }] of parsed(context.earlier, parse)) if (schema) schemas.set(hash, schema);

  // Only its occupant stream tells that a stream is long.
  const skip = (row: Row, reason: string): void =>
    context.skipRow(row, parsed([row], PARSERS.long).next().done ? reason : SUPPORT_GONE);
  for (const [row, content] of parsed(rows, parse, skip)) {
    if (content.schema) schemas.set(content.hash, content.schema);
    const schema = schemas.get(content.hash);
    if (schema) yield [row, content, schema];
    else context.skipRow(row, ANCHOR_GONE);
  }
}

/** Pairs each member of a schema with its value, by position. */
export function* members(
  schema: payload.ByKind<payload.Member>,
  values: payload.Values,
): Generator<[payload.Kind, payload.Member, payload.Value | undefined]> {
  for (const kind of payload.KINDS) {
    for (const [index, member] of schema[kind].entries()) {
      if (index < values[kind].length) yield [kind, member, values[kind][index]];
    }
  }
}

/** The latest row to state each schema, or each cell's metadata. */
export function anchors(context: StreamContext, rows: readonly Row[]): Row[] {
  const layout = layoutOf(context);
  const latest = new Map<string, Row>();
  if (layout === 'cell') {
    for (const [row, cells] of parsed(rows, PARSERS.cell)) {
      for (const { name, metadata } of cells) if (metadata) latest.set(name, row);
    }
  } else if (layout !== 'occupant') {
    for (const [row, { hash, schema }] of parsed<payload.Heading>(rows, PARSERS[layout]))
      if (schema) latest.set(hash, row);
  }
  const needed = new Set(latest.values());
  return rows.filter((row) => needed.has(row));
}
