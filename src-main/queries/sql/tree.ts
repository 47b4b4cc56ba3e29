// DuckDB's syntax tree, which is plain JSON.

import { isRecord } from '../../common/json.ts';

export type Node = Record<string, unknown>;

export const nodeAt = (node: Node, key: string): Node => (isRecord(node[key]) ? node[key] : {});
export const listAt = (node: Node, key: string): unknown[] => (Array.isArray(node[key]) ? node[key] : []);

export function nodesIn(value: unknown): Node[] {
  if (Array.isArray(value)) return value.flatMap(nodesIn);
  return isRecord(value) ? [value, ...Object.values(value).flatMap(nodesIn)] : [];
}
