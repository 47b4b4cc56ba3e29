// What a query's syntax tree says before it runs: which tables it reads, and which times and names it can want of each.

import { parse, stringify } from 'lossless-json';
import { MILLISECOND } from '../../common/duration.ts';
import { isRecord } from '../../common/json.ts';
import { ALL_TIME, earlier, later, type Range } from '../../common/span.ts';
import { quoted } from '../../common/sql-text.ts';
import type { Database } from './database.ts';
import { folded } from './definitions.ts';
import { listAt, type Node, nodeAt, nodesIn } from './tree.ts';
import { type Use, useOf } from './uses.ts';

/** A comparison with something that has no column in it. */
interface Bound {
  column: Node;
  value: Node;
  sides: (keyof Range)[];
}

/** A table, and the schema that a query must give for it, where its bare name means another. */
export interface TableName {
  name: string;
  schema?: string;
}

export interface TimeColumns {
  timestamp: string;
  nanoseconds?: string;
  /** Whether the table is sure to have them. If not, a bare name in a join may be another table's column. */
  areCertain?: boolean;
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

/** The least range that holds them all. */
export const around = (ranges: readonly Range[]): Range =>
  ranges.reduce((a, b) => ({ from: earlier(a.from, b.from), to: later(a.to, b.to) }), ranges[0] ?? ALL_TIME);

export const narrowed = (a: Range, b: Range): Range => ({ from: later(a.from, b.from), to: earlier(a.to, b.to) });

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

  mayRead(table: TableName): boolean {
    if (this.#nodes) return this.#referencesTo(table).length > 0;
    return this.mentions(table.name) && this.mentions(table.schema ?? '');
  }

  mentions(name: string): boolean {
    return folded(this.#query).includes(folded(name).replaceAll('"', '""'));
  }

  /** All that the query's conditions let it see of a table. */
  async rangeOf(table: TableName, { timestamp, nanoseconds, areCertain = false }: TimeColumns): Promise<Range> {
    const templates = new Map([
      [nanoseconds, "if(typeof(x) = 'FLOAT', NULL, x::HUGEINT)"],
      [timestamp, 'epoch_ns(x::TIMESTAMP_NS)'],
    ]);
    const ranges: Range[] = [];
    for (const use of this.#usesOf(table)) {
      const range = { ...ALL_TIME };
      for (const { column, value, sides } of use.conditions.flatMap(boundsIn)) {
        const own = use.columnOf(column);
        const template = own && (own.isQualified || areCertain || !use.isJoined) && templates.get(own.name);
        const time = template && (await this.#evaluate(value, (sql) => `SELECT ${template} FROM (${sql}) AS bound(x)`));
        if (typeof time !== 'bigint') continue;
        if (sides.includes('from')) range.from = later(range.from, time - MARGIN);
        if (sides.includes('to')) range.to = earlier(range.to, time + MARGIN);
      }
      ranges.push(range);
    }
    return around(ranges);
  }

  /** Those of a text column's values that the query's conditions let it see. */
  async valuesOf(table: TableName, column: string, values: ReadonlySet<string>): Promise<ReadonlySet<string>> {
    const passing = async (use: Use, condition: Node): Promise<ReadonlySet<string>> => {
      if (condition.class === 'CONJUNCTION') {
        const each: ReadonlySet<string>[] = [];
        for (const part of listAt(condition, 'children').filter(isRecord)) each.push(await passing(use, part));
        return condition.type === 'CONJUNCTION_OR'
          ? each.reduce((a, b) => a.union(b), new Set())
          : each.reduce((a, b) => a.intersection(b), values);
      }
      if (!dependsOnlyOn(condition, (node) => use.columnOf(node)?.name === column)) return values;
      const rows = `(SELECT unnest(from_json($1::JSON, '["VARCHAR"]')) AS ${quoted(column)}) AS ${quoted(use.alias)}`;
      const found = await this.#evaluate(
        condition,
        (sql) => `SELECT to_json(coalesce(list(${quoted(column)}), [])) FROM ${rows} WHERE (${sql})`,
        JSON.stringify([...values]),
      );
      return typeof found === 'string' ? new Set(JSON.parse(found) as string[]) : values;
    };
    if (!this.#nodes) return values;
    let seen = new Set<string>();
    for (const use of this.#usesOf(table))
      seen = seen.union(await passing(use, { class: 'CONJUNCTION', children: use.conditions }));
    return seen;
  }

  #referencesTo({ name, schema }: TableName): Node[] {
    const is = (own: unknown, wanted: string): boolean => typeof own === 'string' && folded(own) === folded(wanted);
    return this.#nodes?.filter((node) => is(node.table_name, name) && (!schema || is(node.schema_name, schema))) ?? [];
  }

  #usesOf(table: TableName): Use[] {
    return this.#referencesTo(table).map((reference) => useOf(reference, this.#nodes ?? []));
  }

  /** `wrap` gets a SELECT of the expression. Undefined where that fails: the query itself then says what is wrong. */
  async #evaluate(expression: Node, wrap: (select: string) => string, parameter?: string): Promise<unknown> {
    const tree = await treeOf(this.#database, 'SELECT 1');
    for (const node of nodesIn(tree)) if (node.select_list) node.select_list = [expression];
    try {
      const sql = String(await this.#database.value('SELECT json_deserialize_sql($1::JSON)', stringify(tree)));
      return await this.#database.value(wrap(sql), parameter);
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
  return candidates.filter(({ value }) => dependsOnlyOn(value, () => false));
}

const PURE_CLASSES = ['CONSTANT', 'CAST', 'TYPE', 'COMPARISON', 'BETWEEN', 'CONJUNCTION', 'OPERATOR', 'CASE'];
const PURE_FUNCTIONS =
  /^(to_|make_|epoch|trunc|regexp_)|^(lower|upper|contains|prefix|suffix|list_value|(starts|ends)_with|\w*like_escape)$/;

/** Whether it is the same whenever it is worked out from those columns. */
const dependsOnlyOn = (expression: Node, isAllowed: (column: Node) => boolean): boolean =>
  nodesIn(expression).every((node) => {
    if (node.class === 'COLUMN_REF') return isAllowed(node);
    if (node.class === 'FUNCTION') return node.is_operator === true || PURE_FUNCTIONS.test(String(node.function_name));
    return node.class === undefined || PURE_CLASSES.includes(node.class as string);
  });
