// Splits bytes into numbered lines. Node's readline would replace bytes that are not UTF-8, and has no limit on length.

import { CambiumError } from '../common/errors.ts';

export interface Line {
  number: number;
  /** Without the spaces around it. Undefined for one that is too long to keep. */
  bytes: Buffer | undefined;
}

const NEWLINE = 0x0a;
const SPACES = new Set([0x09, 0x0d, 0x20]);
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** The lines that each chunk completes. Empty ones are counted but not given. */
export async function* linesOf(input: AsyncIterable<Uint8Array | string>, maxBytes: number): AsyncGenerator<Line[]> {
  let number = 0;
  let pieces: Buffer[] = [];
  let length = 0;
  const gather = (piece: Buffer): void => {
    length += piece.length;
    if (length <= maxBytes) pieces.push(piece);
  };
  const finish = (): Line[] => {
    const [only] = pieces;
    const whole = length > maxBytes ? undefined : pieces.length === 1 && only ? only : Buffer.concat(pieces);
    [pieces, length] = [[], 0];
    if (++number === 1 && whole) refuseUtf16(whole);
    const bytes = whole && trimmed(whole);
    return bytes?.length === 0 ? [] : [{ number, bytes }];
  };

  for await (const given of input) {
    const chunk = Buffer.from(given);
    const lines: Line[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      gather(chunk.subarray(start, end));
      lines.push(...finish());
      start = end + 1;
    }
    if (start < chunk.length) gather(chunk.subarray(start));
    yield lines;
  }
  yield finish();
}

function trimmed(line: Buffer): Buffer {
  let start = line[0] === BYTE_ORDER_MARK[0] && line.indexOf(BYTE_ORDER_MARK) === 0 ? BYTE_ORDER_MARK.length : 0;
  let end = line.length;
  while (start < end && SPACES.has(line[start] ?? 0)) start++;
  while (start < end && SPACES.has(line[end - 1] ?? 0)) end--;
  return line.subarray(start, end);
}

/** Windows PowerShell writes it, and every line would be refused for a reason that does not say so. */
function refuseUtf16(line: Buffer): void {
  if (!/^(fffe|feff)$/.test(line.toString('hex', 0, 2))) return;
  throw new CambiumError('unsupported', 'The input is UTF-16 text. Save it as UTF-8.');
}
