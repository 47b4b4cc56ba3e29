// Does through the library what `dendro-oracle generate` does: the same rows, commits, seals and caller rows.

import { parseArgs } from 'node:util';
import { createWriter } from 'cambium';

const DEFAULTS = { streams: 3, rows: 1000, columns: 4, 'segment-rows': 300, 'commit-rows': 1, 'caller-every': 100 };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'leave-tail': { type: 'boolean' },
    ...Object.fromEntries(Object.keys(DEFAULTS).map((flag) => [flag, { type: 'string' }])),
  },
});
const [streamCount, rows, columns, segmentRows, commitRows, callerEvery] = Object.entries(DEFAULTS).map(
  ([flag, usual]) => Number(values[flag] ?? usual),
);

const START = 1_790_000_000_000_000_001n;
const timeOf = (n) => START + BigInt(n) * 1_000_000_000n;

/** The oracle's noise. Masking each product lets the compiler use machine words. */
function noise(stream, column, n) {
  const seed = BigInt.asUintN(64, (BigInt(stream) << 48n) ^ (BigInt(column) << 32n) ^ BigInt(n));
  const mixed = BigInt.asUintN(64, (seed ^ (seed >> 31n)) * 0x9e3779b97f4a7c15n);
  return Number(BigInt.asUintN(64, (mixed ^ (mixed >> 29n)) * 0xbf58476d1ce4e5b9n) >> 20n) % 1000;
}

const keys = Array.from({ length: columns }, (_, column) => `,"${column % 2 ? 'level' : 'count'}${column}":`);
const thousandths = Array.from({ length: 1000 }, (_, value) => String(value).padStart(3, '0'));
const levels = Array.from({ length: 1000 }, (_, value) => `${value}.25`);

function sample(stream, n) {
  // A count is 2^53, which ends in 992, plus 1000 n and the noise.
  const thousands = [String(9_007_199_254_740 + n), String(9_007_199_254_741 + n)];
  let row = `{"n":${n},"ok":${n % 7 !== 0},"state":"${['idle', 'busy', 'wärm'][n % 3]}"`;
  for (let column = 0; column < columns; column++) {
    const value = noise(stream, column, n);
    row +=
      keys[column] + (column % 2 ? levels[value] : thousands[value < 8 ? 0 : 1] + thousandths[(992 + value) % 1000]);
  }
  return `${row}}`;
}

const writer = await createWriter(positionals[0]);
const source = await writer.addSource({ labels: { host: 'web-01' }, clockAnchor: START });
const streams = Array.from({ length: streamCount }, (_, index) => `sensor/${String(index).padStart(2, '0')}`);

// Each call is a commit of its own. As with upstream, the next batch is made while the last is stored.
const calls = [];
let storing;
let pending = [];
for (let n = 0; n < rows; n++) {
  const ts = timeOf(n);
  const wallOffset = BigInt((n % 50) - 25);
  streams.forEach((stream, index) => pending.push({ stream, ts, wallOffset, data: sample(index, n) }));
  const seals = segmentRows > 0 && (n + 1) % segmentRows === 0;
  if (seals || (n + 1) % commitRows === 0 || n + 1 === rows) {
    const previous = storing;
    storing = Promise.all([...calls.splice(0), source.append(pending)]);
    pending = [];
    await previous;
  }
  if (seals) calls.push(source.seal());
  if (callerEvery > 0 && n % callerEvery === 0) {
    const note = { ts, bytes: Buffer.from(`{"slot":${n}}`) };
    calls.push(source.addCallerRows(streams[0], [note, { ts, bytes: Uint8Array.of(0, 0xff, n) }]));
    calls.push(source.addCallerRows('notes', [note]));
  }
}
await Promise.all([storing, ...calls]);
if (!values['leave-tail']) {
  await source.seal();
  await source.finalize({ ts: timeOf(rows - 1), offset: 0n });
}
console.log(JSON.stringify({ commits: (await writer.status()).commits }));
await writer.close();
