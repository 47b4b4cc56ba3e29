// The shape that all the lines of a JSON Lines file share, if they do: the same flat keys in the same order, each with
// values of one type. DuckDB reads such a file exactly. From any other, it would round numbers and convert values.

import { attempt } from '../../common/errors.ts';
import { forEachMember, stringOf } from '../../encoders/json/members.ts';
import { objectOf } from './json-objects.ts';
import { endOfMatches } from './text.ts';

const SMALL = String.raw`-?(?:0|[1-9]\d{0,14})`;
const PLAIN = String.raw`[^"\\\0-\x1f]*`;
const ESCAPE = String.raw`\\(?:["\\/bfnrt]|u(?![dD][89a-fA-F])[\da-fA-F]{4}|u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2})`;

/** A key takes the first that all its values match. A double has at most 17 significant digits. */
const KINDS = [
  { type: 'BOOLEAN', pattern: 'null', isEmpty: true },
  { type: 'BOOLEAN', pattern: 'true|false' },
  { type: 'VARCHAR', pattern: `"${PLAIN}(?:${ESCAPE}${PLAIN})*"` },
  { type: 'BIGINT', pattern: SMALL, isSmall: true },
  { type: 'BIGINT', pattern: String.raw`-?(?:0|[1-9]\d{0,17}|[1-8]\d{18})` },
  {
    type: 'DOUBLE',
    pattern: String.raw`(?=-?[0.]*[\d.]{0,18}[^\d.])${SMALL}(?:\.\d+)?(?:[eE][+-]?\d\d?)?|NaN|-?Infinity`,
  },
].map((kind) => ({ ...kind, matcher: new RegExp(`^(?:(?:${kind.pattern}),|null,)$`) }));

const MOST_KEYS = 1000;

interface Key {
  name: string;
  /** With its quotes, a character for each byte. */
  spelling: string;
  kinds: typeof KINDS;
}

export class JsonShape {
  readonly keys: Key[] = [];
  #line = /(?!)/y;

  /** Takes lines, a character for each byte, and grows to cover them. False if it cannot. */
  covers(lines: string): boolean {
    for (let at = endOfMatches(this.#line, lines, 0); at < lines.length;) {
      if (!this.#add(lines.slice(at, lines.indexOf('\n', at)))) return false;
      const next = endOfMatches(this.#line, lines, at);
      if (next === at) return false;
      at = next;
    }
    return true;
  }

  #add(line: string): boolean {
    const { keys } = this;
    const object = attempt(() => objectOf(Buffer.from(line.trim(), 'latin1')));
    if (!object) return false;
    let place = -1;
    forEachMember(object, (keyStart, keyEnd, start, end) => {
      const spelling = object.toString('latin1', keyStart, keyEnd);
      const known = keys.find((each) => each.spelling === spelling);
      const key = known ?? { name: stringOf(object.toString('utf8', keyStart, keyEnd)), spelling, kinds: KINDS };
      if (known) place = keys.indexOf(known);
      else if (keys.length <= MOST_KEYS) keys.splice(++place, 0, key);
      key.kinds = key.kinds.filter(({ matcher }) => matcher.test(`${object.toString('latin1', start, end)},`));
    });
    // DuckDB tells no names apart by their case.
    const names = new Set(keys.map(({ name }) => name.toLowerCase()));
    const isOdd = ({ name, kinds }: Key): boolean =>
      kinds.length === 0 || !/^[^\0]+$/.test(name) || !name.isWellFormed();
    if (keys.length > MOST_KEYS || names.size < keys.length || keys.some(isOdd)) return false;
    const members = keys.map(({ spelling, kinds: [kind] }) => {
      const key = spelling.replace(/[^\w"]/g, (character) => `\\x${Buffer.from(character, 'latin1').toString('hex')}`);
      return `(?:${key} ?: ?(?:${kind?.pattern}|null) ?(?:, ?(?=")|(?=\\})))?`;
    });
    this.#line = new RegExp(`\\{ ?${members.join('')}\\}\\r?\\n`, 'y');
    return true;
  }
}
