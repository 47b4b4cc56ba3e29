// Users' encoders for tests. A segment is its rows' times as text, which needs no Parquet to check.

const SEGMENT_OF = `
  const segmentOf = (rows) => rows.length === 0 ? undefined : {
    bytes: Buffer.from(rows.map(({ ts }) => ts).join()),
    index: Buffer.from('index of ' + rows[0].ts),
    rows: rows.length, first: rows[0].ts, last: rows.at(-1).ts,
  };
  const isAnchor = ({ bytes }) => Buffer.from(bytes).toString() === 'anchor';
  const fromAnchor = (rows) => rows.some(isAnchor) ? rows.slice(rows.findIndex(isAnchor)) : [];`;

/** Members of an encoder, as source text. */
export const ENCODES = {
  all: 'encode: (_, rows) => segmentOf(rows)',
  allButLast: 'encode: (_, rows) => segmentOf(rows.slice(0, -1))',
  /** Skips rows until it meets one marked `anchor`. */
  anchored: 'encode: (_, rows) => segmentOf(fromAnchor(rows))',
  /** The same, but it can be told of anchors among earlier rows. */
  remembering: `encode: ({ earlier }, rows) => segmentOf(earlier.length > 0 ? rows : fromAnchor(rows)),
                anchors: (_, rows) => rows.filter(isAnchor).slice(-1)`,
};

let modules = 0;

/** Writes a module, and returns its path. A `version` of null leaves that out. */
export function encoderModule(scratch, members = ENCODES.all, version = 'text/1') {
  const versioned = version === null ? members : `version: ${JSON.stringify(version)}, ${members}`;
  return scratch.write(`encoder-${++modules}.mjs`, `${SEGMENT_OF}\nexport default { ${versioned} };`);
}
