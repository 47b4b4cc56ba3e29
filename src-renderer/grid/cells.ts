import { cellText, spreadsheetText } from '../../src-main/common/cell-text.ts';
import type { Cell } from '../../src-main/contract/tables.ts';

export interface GridColumn {
  title: string;
  /** Up to two more lines of its heading. */
  details: string[];
  /** Its cells are nanoseconds since 1970. */
  isTime?: boolean;
  isNumeric?: boolean;
}

export interface Position {
  row: number;
  column: number;
}

/** Some cells, from a first row and column on. */
export interface Area extends Position {
  rows: number;
  columns: number;
}

export const areaBetween = (a: Position, b: Position): Area => ({
  row: Math.min(a.row, b.row),
  column: Math.min(a.column, b.column),
  rows: Math.abs(a.row - b.row) + 1,
  columns: Math.abs(a.column - b.column) + 1,
});

export const isInside = (area: Area, row: number, column: number): boolean =>
  row >= area.row && row < area.row + area.rows && column >= area.column && column < area.column + area.columns;

/** Integers are grouped on the screen, and nowhere else. */
export const shownText = (cell: Cell): string =>
  cell === null ? 'null' : typeof cell === 'bigint' ? cell.toLocaleString('en-US') : cellText(cell);

/** As a spreadsheet pastes it. One cell by itself is just its value. */
export function clipboardText(rows: readonly Cell[][]): string {
  if (rows.length === 1 && rows[0]?.length === 1) return cellText(rows[0][0] ?? null);
  const field = (text: string): string => (/["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return rows.map((row) => row.map((cell) => field(spreadsheetText(cell))).join('\t')).join('\n');
}
