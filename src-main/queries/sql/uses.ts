// The conditions that a table's rows must meet to have any effect on a query's answer.

import { isRecord } from '../../common/json.ts';
import { folded } from './definitions.ts';
import { listAt, type Node, nodeAt } from './tree.ts';

/** One place where a query names a table. */
export interface Use {
  alias: string;
  /** All of them must hold. They may be about other tables too. */
  conditions: Node[];
  isJoined: boolean;
  /** Which of the table's columns an expression is, if it can be no other table's, given that this one has it. */
  columnOf(expression: Node): { name: string; isQualified: boolean } | undefined;
}

/** Whether a condition from above the join, and one in its ON, may be applied to a side before joining. */
interface Passes {
  above: boolean;
  on: boolean;
}

const EITHER: Passes = { above: true, on: true };
const NEITHER: Passes = { above: false, on: false };
/** The side whose rows stay without a match, and the side that is only looked up. */
const KEPT: Passes = { above: true, on: false };
const LOOKED_UP: Passes = { above: false, on: true };

const JOINS: Record<string, [left: Passes, right: Passes] | undefined> = {
  INNER: [EITHER, EITHER],
  LEFT: [KEPT, LOOKED_UP],
  RIGHT: [LOOKED_UP, KEPT],
  SEMI: [EITHER, LOOKED_UP],
  ANTI: [KEPT, LOOKED_UP],
};

/** In any other join, such as ASOF or POSITIONAL, which rows match depends on the rows around them. */
const PLAIN_JOINS = ['REGULAR', 'CROSS', 'NATURAL'];

export function useOf(reference: Node, nodes: readonly Node[]): Use {
  const select = nodes.find((node) => partsOf(nodeAt(node, 'from_table')).includes(reference)) ?? {};
  const from = nodeAt(select, 'from_table');
  const joins = partsOf(from).filter(({ type }) => type === 'JOIN');
  const alias = String(reference.alias) || String(reference.table_name);
  const isPlain = !reference.sample && listAt(reference, 'column_name_alias').length === 0;
  // USING SAMPLE comes before WHERE.
  const where = select.sample ? [] : conjunctsOf(nodeAt(select, 'where_clause'));
  const isShared = (name: string): boolean =>
    joins.some((join) => join.ref_type === 'NATURAL' || namesAt(join, 'using_columns').includes(name));
  return {
    alias,
    conditions: isPlain ? reaching(reference, from, where) : [],
    isJoined: joins.length > 0,
    columnOf(expression) {
      const [name, qualifier, further] = namesAt(expression, 'column_names').reverse();
      if (expression.class !== 'COLUMN_REF' || name === undefined || further !== undefined) return undefined;
      const isOwn = qualifier === undefined ? !isShared(name) : qualifier === folded(alias);
      return isOwn ? { name, isQualified: qualifier !== undefined } : undefined;
    },
  };
}

const namesAt = (node: Node, key: string): string[] => listAt(node, key).map(String).map(folded);

/** The joins and tables of one FROM, without those of its subqueries. */
const partsOf = (from: Node): Node[] =>
  from.type === 'JOIN' ? [from, ...partsOf(nodeAt(from, 'left')), ...partsOf(nodeAt(from, 'right'))] : [from];

function conjunctsOf(condition: Node): Node[] {
  if (condition.type === 'CONJUNCTION_AND') return listAt(condition, 'children').filter(isRecord).flatMap(conjunctsOf);
  return condition.class === undefined ? [] : [condition];
}

function reaching(reference: Node, from: Node, above: Node[]): Node[] {
  if (from.type !== 'JOIN') return from === reference ? above : [];
  const isPlain = PLAIN_JOINS.includes(String(from.ref_type)) && !from.sample && !from.alias;
  const sides = isPlain ? JOINS[String(from.join_type)] : undefined;
  const on = conjunctsOf(nodeAt(from, 'condition'));
  return ['left', 'right'].flatMap((side, index) => {
    const passes = sides?.[index] ?? NEITHER;
    return reaching(reference, nodeAt(from, side), [...(passes.above ? above : []), ...(passes.on ? on : [])]);
  });
}
