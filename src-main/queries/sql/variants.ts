// One key may have several types across segments. DuckDB would coerce them to one, and lose digits or order, so those
// that cannot share a type exactly become separate columns.

import { Type } from '@uwdata/flechette';
import { getOrAdd } from '../../common/collections.ts';
import type { Column } from '../table/outline.ts';
import type { Piece, StreamTable } from '../table/stream-table.ts';

/** The pieces of one source with one schema. */
export interface Group {
  table: StreamTable;
  schema: readonly Column[];
  pieces: Piece[];
}

const GREATEST_EXACT_FLOAT = 2n ** 53n;

/** Returns a function that gives equal text for columns that may be one, and nothing for a column that is only nulls. */
export function variantsIn(groups: readonly Group[]): (group: Group, index: number) => string | undefined {
  const uses = new Map<string, { group: Group; index: number; type: string }[]>();
  for (const group of groups)
    group.schema.forEach(({ identity, info: { type } }, index) =>
      getOrAdd(uses, identity, () => []).push({ group, index, type }),
    );

  const variants = new Map<string, Map<Group, string | undefined>>();
  for (const [identity, own] of uses) {
    if (new Set(own.map(({ type }) => type)).size === 1) continue;
    const natures = own.map(({ group, index }) => natureOf(group, index));
    const isFloatApart = natures.includes('wide integer');
    const variantOf = (nature: string | undefined): string | undefined =>
      nature?.endsWith('integer') || (nature === 'float' && !isFloatApart) ? 'number' : nature;
    variants.set(identity, new Map(own.map(({ group }, use) => [group, variantOf(natures[use])])));
  }
  return (group, index) => {
    const contested = variants.get(group.schema[index]?.identity ?? '');
    return contested ? contested.get(group) : '';
  };
}

function natureOf({ table, schema, pieces }: Group, index: number): string | undefined {
  const { field, info } = schema[index] ?? {};
  const typeId = field?.type.typeId;
  let nature: string | undefined;
  for (const batch of pieces.values().flatMap((piece) => table.tables(piece, [index]))) {
    const column = batch.getChildAt(0);
    if (column.nullCount === column.length) continue;
    if (typeId !== Type.Int) return typeId === Type.Float ? 'float' : info?.type;
    nature = 'integer';
    for (const value of column as Iterable<bigint | number | null>)
      if (value !== null && (value > GREATEST_EXACT_FLOAT || value < -GREATEST_EXACT_FLOAT)) return 'wide integer';
  }
  return nature;
}
