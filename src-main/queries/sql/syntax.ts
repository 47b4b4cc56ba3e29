// What a query's syntax tree says before it runs: which tables it reads, and which times it can want of each.

import { parse, stringify } from 'lossless-json';
import { MILLISECOND } from '../../common/duration.ts';
import { isRecord } from '../../common/json.ts';
import { ALL_TIME, earlier, later, type Range } from '../../common/span.ts';
import type { Database } from './database.ts';
import { folded } from './definitions.ts';

type Node = Record<string, unknown>;

/** A comparison of a column with something that has no column in it. */
interface Bound {
  column: Node;
  value: Node;
  sides: (keyof Range)[];
}

const SIDES: Record<string, (keyof Range)[] | undefined> = {
  COMPARE_EQUAL: ['from', 'to'],
  COMPARE_GREATERTHAN: ['from'],
  COMPARE_GREATERTHANOREQUALTO: ['from'],
  COMPARE_LESSTHAN: ['to'],
  COMPARE_LESSTHANOREQUALTO: ['to'],
};

/** DuckDB may compare in a coarser unit, or as doubles. The query's own condition still decides. */
const MARGIN = MILLISECOND;

const nodeAt = (node: Node, key: string): Node => (isRecord(node[key]) ? node[key] : {});
const listAt = (node: Node, key: string): unknown[] => (Array.isArray(node[key]) ? node[key] : []);

function nodesIn(value: unknown): Node[] {
  if (Array.isArray(value)) return value.flatMap(nodesIn);
  return isRecord(value) ? [value, ...Object.values(value).flatMap(nodesIn)] : [];
}

/** The least range that holds them all. */
export const around = (ranges: readonly Range[]): Range =>
  ranges.reduce((a, b) => ({ from: earlier(a.from, b.from), to: later(a.to, b.to) }), ranges[0] ?? ALL_TIME);

export class Syntax {
  readonly #database: Database;
  readonly #query: string;
  /** Undefined where no tree shows every table: for anything but a plain SELECT, or where one is named in a string. */
  readonly #nodes: Node[] | undefined;

  private constructor(database: Database, query: string, tree: unknown) {
    this.#database = database;
    this.#query = query;
    const nodes = isRecord(tree) && tree.error === false ? nodesIn(tree) : undefined;
    const hidesTables = nodes?.some(
      ({ function_name: name }) => typeof name === 'string' && /^query(_table)?$/i.test(name),
    );
    this.#nodes = hidesTables ? undefined : nodes;
  }

  /** It needs no catalog, so it works before the tables exist. */
  static async of(database: Database, query: string): Promise<Syntax> {
    return new Syntax(database, query, await treeOf(database, query));
  }

  mayRead(table: string): boolean {
    return this.#nodes ? this.#referencesTo(table).length > 0 : this.mentions(table);
  }

  mentions(name: string): boolean {
    return folded(this.#query).includes(folded(name).replaceAll('"', '""'));
  }

  /** All that the query's conditions let it see of a table. `timeColumn` holds integer nanoseconds. */
  async rangeOf(table: string, timeColumn: string | undefined): Promise<Range> {
    const ranges: Range[] = [];
    for (const reference of this.#referencesTo(table)) {
      const select = this.#nodes?.find((node) => node.from_table === reference);
      const isPlain = select && !select.sample && !reference.sample && !listAt(reference, 'column_name_alias').length;
      const range = { ...ALL_TIME };
      for (const { column, value, sides } of isPlain ? boundsIn(nodeAt(select, 'where_clause')) : []) {
        const [name, qualifier] = listAt(column, 'column_names').map(String).map(folded).reverse();
        const isOwn = qualifier === undefined || qualifier === folded(String(reference.alias) || table);
        const template =
          name === '_time'
            ? 'epoch_ns(x::TIMESTAMP_NS)'
            : name === timeColumn
              ? "if(typeof(x) = 'FLOAT', NULL, x::HUGEINT)"
              : undefined;
        const time = isOwn && template ? await this.#evaluate(value, template) : undefined;
        if (time !== undefined && sides.includes('from')) range.from = later(range.from, time - MARGIN);
        if (time !== undefined && sides.includes('to')) range.to = earlier(range.to, time + MARGIN);
      }
      ranges.push(range);
    }
    return around(ranges);
  }

  #referencesTo(table: string): Node[] {
    return (
      this.#nodes?.filter(({ table_name: name }) => typeof name === 'string' && folded(name) === folded(table)) ?? []
    );
  }

  /** Undefined where it is not a time. The query itself then says what is wrong. */
  async #evaluate(expression: Node, template: string): Promise<bigint | undefined> {
    const tree = await treeOf(this.#database, 'SELECT 1');
    for (const node of nodesIn(tree)) if (node.select_list) node.select_list = [expression];
    try {
      const sql = String(await this.#database.value('SELECT json_deserialize_sql($1::JSON)', stringify(tree)));
      const time = await this.#database.value(`SELECT ${template} FROM (${sql}) AS bound(x)`);
      return typeof time === 'bigint' ? time : undefined;
    } catch {
      return undefined;
    }
  }
}

/** A time in nanoseconds has more digits than `JSON.parse` keeps. */
const treeOf = async (database: Database, query: string): Promise<unknown> =>
  parse(String(await database.value('SELECT json_serialize_sql($1::VARCHAR)', query)));

function boundsIn(condition: Node): Bound[] {
  const type = String(condition.type);
  if (type === 'CONJUNCTION_AND') return listAt(condition, 'children').filter(isRecord).flatMap(boundsIn);
  const at = (key: string): Node => nodeAt(condition, key);
  const sides = SIDES[type] ?? [];
  const mirrored = sides.map((side) => (side === 'from' ? 'to' : 'from'));
  const candidates: Bound[] =
    type === 'COMPARE_BETWEEN'
      ? [
          { column: at('input'), value: at('lower'), sides: ['from'] },
          { column: at('input'), value: at('upper'), sides: ['to'] },
        ]
      : [
          { column: at('left'), value: at('right'), sides },
          { column: at('right'), value: at('left'), sides: mirrored },
        ];
  return candidates.filter(({ column, value }) => column.class === 'COLUMN_REF' && isConstant(value));
}

/** Whether it is the same whenever it is worked out. */
const isConstant = (expression: Node): boolean =>
  nodesIn(expression).every(
    (node) =>
      node.class === undefined ||
      ['CONSTANT', 'CAST', 'TYPE'].includes(node.class as string) ||
      (node.class === 'FUNCTION' &&
        (node.is_operator === true || /^(to_|make_|epoch|trunc)/.test(String(node.function_name)))),
  );
