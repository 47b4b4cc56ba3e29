// Splits CSV into records, and counts its lines.

import Papa from 'papaparse';
import { formatSize } from '../../common/words.ts';
import { LIMITS } from '../../contract/limits.ts';
import { badInput } from '../importing.ts';
import type { Layout } from './csv-layout.ts';
import type { Visitor } from './row-file.ts';
import { NOT_UTF8, utf8Chunks } from './text.ts';

export async function forEachRecord(
  path: string,
  { separator, start }: Layout,
  encoding: string | undefined,
  visitor: Visitor,
  visit: (cells: string[], line: number, bytes: number) => void,
): Promise<void> {
  let [pending, line, records] = ['', 1, 0];
  const parse = (isEnd: boolean): void => {
    // A line's end may be split between two chunks.
    const text = pending.replace(isEnd ? /\r\n?/g : /\r\n|\r(?!$)/g, '\n');
    const parser = new Papa.Parser({ delimiter: separator, newline: '\n' });
    const { data, errors, meta } = parser.parse(text, 0, !isEnd) as Papa.ParseResult<string[]>;
    const misquoted = new Set(errors.map(({ row }) => row));
    const hasQuotes = text.includes('"');
    for (const [row, cells] of data.entries()) {
      const more = hasQuotes ? cells.join('').split('\n').length - 1 : 0;
      if (misquoted.has(row) && cells.join('').trimEnd().includes('\n'))
        throw badInput(path, `has a quote in line ${line} that is not closed, and would swallow the lines after it`);
      if (records++ >= start) {
        if (misquoted.has(row)) visitor.refuse(line, 'it has a quote out of place');
        else visit(cells, line, meta.cursor / data.length);
      }
      line += 1 + more;
    }
    pending = text.slice(meta.cursor);
  };

  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (chunk?: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (error) {
      const [before = ''] = (chunk ?? '').toString().split('\ufffd', 1);
      throw badInput(path, `has a line, ${line + (pending + before).split('\n').length - 1}, that ${NOT_UTF8}`, error);
    }
  };
  for await (const chunk of utf8Chunks(path, encoding, (fraction) => visitor.progress(fraction))) {
    pending += decode(chunk);
    parse(false);
    if (pending.length > LIMITS.rowBytes)
      throw badInput(
        path,
        `has a row of over ${formatSize(LIMITS.rowBytes)} in line ${line}. Is a quote there not closed?`,
      );
  }
  pending += decode();
  parse(true);
}
