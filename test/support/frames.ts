// Replication frames, made and read by hand.

import { Readable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { decodeFrames, encodeFrame, preamble, publish, subscribe } from '../../src-main/index.ts';
import { call } from '../../src-main/api/engine.ts';

export const UUID = '11111111-2222-4333-8444-555555555555';
export const NO_INDEX = { a: 0n, b: 0n };

export const handshake = (more = {}) => ({
  kind: 'handshake',
  ordinal: 0,
  uuid: UUID,
  labels: new Map(),
  metadata: new Map([['encoder', 'json/1']]),
  clockAnchor: 0n,
  complete: false,
  ...more,
});

export const rowsAt = (times, more = {}) => ({
  kind: 'rows',
  ordinal: 0,
  seq: 0n,
  state: NO_INDEX,
  rows: times.map((ts) => ({ stream: 's', ts: BigInt(ts), wallOffset: 0n, bytes: Buffer.from(`{"n":${ts}}`) })),
  ...more,
});

export const segmentAt = (times, more = {}) => ({
  kind: 'segment',
  ordinal: 0,
  stream: 's',
  rows: BigInt(times.length),
  first: BigInt(times[0]),
  last: BigInt(times.at(-1)),
  bytes: Buffer.from(times.join()),
  index: null,
  ...more,
});

/** A frame, or bytes as they are. */
export const streamOf = (...parts) =>
  Buffer.concat([preamble(), ...parts.map((part) => (part.kind ? encodeFrame(part) : Buffer.from(part)))]);

export const storing = (file, bytes, options) => subscribe(file, Readable.from([bytes]), options);
export const framesIn = (...chunks) => Array.fromAsync(decodeFrames(Readable.from(chunks)));
export const replicate = (from, to, options) => subscribe(to, publish(from, options));

/** A connection whose polls the test makes. `poll` returns that poll's frames, and `sent` has every byte so far. */
export function connection(file, options = {}) {
  let progress;
  const link = {
    sent: Buffer.alloc(0),
    missed: [],
    async poll() {
      const page = await call('frames', { file, ...options, progress });
      const frames = await framesIn(...(progress ? [preamble()] : []), page.bytes);
      ({ progress } = page);
      link.sent = Buffer.concat([link.sent, page.bytes]);
      link.missed.push(...page.missed);
      return frames;
    },
    /** Each frame of a poll in a few words, without the clock offsets. */
    summary: async () => (await link.poll()).filter(({ kind }) => kind !== 'clockOffset').map(summaryOf),
  };
  return link;
}

function summaryOf(frame) {
  if (frame.kind === 'rows') return `rows ${frame.rows.map(({ ts }) => ts).join()}`.trim();
  return frame.kind === 'segment' ? `segment ${frame.first}-${frame.last}` : frame.kind;
}

/** Aborts when the test ends, if not before. */
export function stopping() {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  return controller;
}
