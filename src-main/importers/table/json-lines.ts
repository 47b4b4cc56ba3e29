import { isUtf8 } from 'node:buffer';
import { attempt, messageOf } from '../../common/errors.ts';
import { literal } from '../../common/sql-text.ts';
import { formatSize } from '../../common/words.ts';
import { LIMITS } from '../../contract/limits.ts';
import { asStrictJson } from '../../encoders/json/values.ts';
import { badInput, type Importing } from '../importing.ts';
import { linesOf } from '../lines.ts';
import { CleanCsv, objectRows } from './clean-csv.ts';
import { pathLiteral } from './duck.ts';
import { membersOf, objectOf, withNumbersBeside, withText } from './json-objects.ts';
import { JsonShape } from './json-shape.ts';
import { MOST_PATHS, type RowFile, type Rows, SAMPLE_ROWS } from './row-file.ts';
import { CUT_BY_NULS, NOT_UTF8, type TextFile } from './text.ts';

const COMMENT_MARK = '#'.charCodeAt(0);

const firstLines = (head: string): string[] =>
  head
    .split(/[\0\r\n]+/, SAMPLE_ROWS)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));

/** Throws for JSON that is not in lines, which would otherwise pass for CSV. */
export function isJsonLines(path: string, head: string): boolean {
  if (/^\s*(\[\s*[[\]{]|\{[ \t]*[\r\n])/.test(head))
    throw badInput(path, "is one JSON value, not JSON Lines with an object on each line. jq -c '.[]' converts a list");
  const lines = firstLines(head);
  return lines.filter((line) => line.startsWith('{')).length * 2 >= Math.max(1, lines.length);
}

export function jsonLinesFile(file: TextFile, head: string, importing: Importing): RowFile {
  // A line that is no object is reported when the file is read through.
  const objects = firstLines(head).flatMap((line) => attempt(() => objectOf(Buffer.from(line))) ?? []);
  const rows = objects.map((object) => membersOf(object, () => true));
  const keys = new Set(objects.flatMap((object) => Object.keys(JSON.parse(asStrictJson(object.toString())) as object)));
  const paths = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const nested = paths.filter((path) => !keys.has(path)).slice(0, MOST_PATHS);
  const columns = [...paths.filter((path) => keys.has(path)), ...nested];
  return {
    path: file.path,
    format: 'jsonl',
    columns,
    nested,
    sample: rows.map((row) => columns.map((name) => row.get(name) ?? null)),
    open: async (keyed, asText) =>
      (await regularRows(file, keyed, asText)) ?? copiedRows(file, keyed, asText, importing),
  };
}

async function regularRows(
  file: TextFile,
  keyed: readonly string[],
  asText: readonly string[],
): Promise<Rows | undefined> {
  const shape = new JsonShape();
  const bytes = await file.sizeIfRegular('\n', (lines) => shape.covers(lines));
  const columns = shape.keys.flatMap(({ name, kinds: [kind] }, place) =>
    kind ? { name, value: `c${place}`, type: kind.type, isSmall: kind.isSmall, isEmpty: kind.isEmpty } : [],
  );
  const typeOf = (name: string): string | undefined => columns.find((column) => column.name === name)?.type;
  const isKept = keyed.every(typeOf) && asText.every((name) => typeOf(name) === 'VARCHAR');
  if (bytes === undefined || !isKept) return undefined;
  return {
    from: `read_json(${pathLiteral(file.path)}, format = 'newline_delimited', records = true, hive_partitioning = false,
      compression = '${file.isGzipped ? 'gzip' : 'uncompressed'}', maximum_object_size = 4000000,
      columns = {${columns.map(({ name, type }) => `${literal(name)}: '${type}'`).join()}}) AS given(${columns.map(({ value }) => value).join()})`,
    line: 1,
    bytes,
    textOf: (name) => `c${columns.findIndex((column) => column.name === name)}::VARCHAR`,
    values: () => columns,
  };
}

async function copiedRows(
  file: TextFile,
  keyed: readonly string[],
  asText: readonly string[],
  importing: Importing,
): Promise<Rows> {
  const copy = new CleanCsv(importing.temporaryFile(), keyed.length + 1);
  const refuse = (line: number, reason: string): void => importing.refusals.add({ file: file.path, line, reason });
  const isWanted = (path: string): boolean => keyed.some((name) => name === path || name.startsWith(`${path}.`));
  const take = (line: number, bytes: Buffer, faultOf = messageOf): void => {
    try {
      objectOf(bytes);
    } catch (error) {
      refuse(line, isUtf8(bytes) ? faultOf(error) : `it ${NOT_UTF8}`);
      return;
    }
    const members = membersOf(bytes, isWanted);
    const row = withText(bytes, asText);
    copy.add(line, [...keyed.map((name) => members.get(name) ?? null), withNumbersBeside(keyed[0] ?? '', row)]);
  };
  for await (const lines of linesOf(file.chunks(), LIMITS.rowBytes)) {
    for (const { number, bytes } of lines) {
      if (!bytes) refuse(number, `it is longer than ${formatSize(LIMITS.rowBytes)}`);
      else if (bytes[0] === COMMENT_MARK && !bytes.includes(0)) file.noteComment(number);
      else if (!bytes.includes(0)) take(number, bytes);
      else {
        file.noteNuls(number);
        for (const part of bytes.toString('latin1').split(/\0+/).filter(Boolean))
          take(number, Buffer.from(part, 'latin1'), () => CUT_BY_NULS);
      }
    }
  }
  return objectRows(copy, keyed);
}
