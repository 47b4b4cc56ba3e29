import { isUtf8 } from 'node:buffer';
import { messageOf } from '../../common/errors.ts';
import { formatSize } from '../../common/words.ts';
import { LIMITS } from '../../contract/limits.ts';
import { compactText, forEachMember, requireObject, stringOf } from '../../encoders/json/members.ts';
import { badInput } from '../importing.ts';
import { linesOf } from '../lines.ts';
import { type RowFile, SAMPLE_ROWS, type Text } from './row-file.ts';
import { NOT_UTF8, utf8Chunks } from './text.ts';

/** Throws for JSON that is not in lines, which would otherwise pass for CSV. */
export function isJsonLines(path: string, head: string): boolean {
  if (/^\s*(\[\s*[[\]{]|\{[ \t]*\n)/.test(head))
    throw badInput(path, "is one JSON value, not JSON Lines with an object on each line. jq -c '.[]' converts a list");
  const lines = head.split('\n', SAMPLE_ROWS).filter((line) => line.trim() !== '');
  return lines.filter((line) => /^\s*\{/.test(line)).length * 2 >= Math.max(1, lines.length);
}

export function jsonLinesFile(path: string, head: string, encoding: string | undefined): RowFile {
  const rows = head.split('\n', SAMPLE_ROWS).flatMap((line) => {
    try {
      return membersOf(requireObject(Buffer.from(line.trim())), () => true);
    } catch {
      // It is reported when the file is read through.
      return [];
    }
  });
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  return {
    path,
    format: 'jsonl',
    columns,
    sample: rows.map((row) => columns.map((name) => row.get(name) ?? null)),

    async read(wanted, visitor) {
      const chunks = utf8Chunks(path, encoding, (fraction) => visitor.progress(fraction));
      for await (const lines of linesOf(chunks, LIMITS.rowBytes)) {
        for (const { number, bytes } of lines) {
          const fault = bytes ? faultOf(bytes) : `it is longer than ${formatSize(LIMITS.rowBytes)}`;
          if (fault !== undefined) visitor.refuse(number, fault);
          else if (bytes) {
            const members = membersOf(bytes, (key) => wanted.includes(key));
            visitor.row(
              number,
              wanted.map((name) => members.get(name) ?? null),
              bytes.length,
              () => bytes.toString(),
            );
          }
        }
      }
    },
  };
}

function faultOf(line: Buffer): string | undefined {
  try {
    requireObject(line);
    return undefined;
  } catch (error) {
    return isUtf8(line) ? messageOf(error) : `it ${NOT_UTF8}`;
  }
}

function membersOf(object: Buffer, isWanted: (key: string) => boolean): Map<string, Text> {
  const members = new Map<string, Text>();
  forEachMember(object, (keyStart, keyEnd, start, end) => {
    const key = stringOf(object.toString('utf8', keyStart, keyEnd));
    if (!isWanted(key)) return;
    const json = compactText(object, start, end);
    members.set(key, json === 'null' ? null : json.startsWith('"') ? stringOf(json) : json);
  });
  return members;
}
