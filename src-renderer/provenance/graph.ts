// Lays steps out as a history is drawn: one to a row, newest first, with a column for each branch.

import type { LineageStep } from '../../src-main/contract/provenance.ts';

export interface Point {
  row: number;
  column: number;
}

/** An edge leaves its step for `via`, and runs down that column to its parent's row. */
export interface Edge {
  from: Point;
  via: number;
  to: Point;
}

export function layOut(steps: readonly LineageStep[]): { points: Point[]; edges: Edge[]; columns: number } {
  /** The edge that runs in each column, and the step that it waits for. */
  const running: ({ from: Point; parent: string } | undefined)[] = [];
  const edges: Edge[] = [];
  const free = (): number => (running.includes(undefined) ? running.indexOf(undefined) : running.length);
  const points = steps.map(({ id, parents }, row) => {
    const waiting = running.findIndex((edge) => edge?.parent === id);
    const point = { row, column: waiting < 0 ? free() : waiting };
    running.forEach((edge, via) => {
      if (edge?.parent !== id) return;
      edges.push({ from: edge.from, via, to: point });
      running[via] = undefined;
    });
    parents.forEach((parent, index) => (running[index === 0 ? point.column : free()] = { from: point, parent }));
    return point;
  });
  return { points, edges, columns: Math.max(running.length, ...points.map(({ column }) => column + 1)) };
}
