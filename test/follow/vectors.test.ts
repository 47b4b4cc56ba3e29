// What eventuary-sqlite 0.1.0 answered. An event's sequence is a row's `n`, and its time is the row's.

import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { Positions } from '../../src-main/follow/positions.ts';
import { consumers, follow } from '../../src-main/index.ts';
import { ROOT, SECOND } from '../support/files.ts';
import { run } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';
import { writing } from '../support/writing.ts';

const { scenarios } = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/consumers.json'), 'utf8'));

const NOT_APPLICABLE = {
  'a new name starts at the earliest row, and every ack is stored': /^default start|^plain ack|^checkpoint required/,
  'a stream is ordered by time': /earlier times|^endAt is an inclusive|^duplicate id/,
  'there is no batch size to choose': /^batch size/,
  'workers of one name always share its streams': /^two readers/,
  'the position and the archive do the work of these stores': /^dedupe|^watermark|^buffer replays/,
  'streams are the partitions': /^partition|^unpartitioned/,
  'consumers.test.ts has these in terms of streams and retention': /^rebalance|^sequence may have holes/,
  'it is about import': /for import$/,
};

/** Where Cambium differs on purpose: the answers of the steps that have one. */
const DIFFERENT = {
  'limit reached on the last row keeps the reader open': [[1, 2, 'end'], 'ok', ['end']],
  'limit counts redeliveries': [1, [1, 2, 'end']],
  'one nack resends without waiting': [1, [1, 'waiting']],
  'latest without an ack stores nothing': ['waiting', 'ok', 2, { cursor: 1 }],
  'a nack stalls the checkpoint': [1, 2, [2, 3, 'end'], { cursor: 3 }, ['end']],
  'bad payload fails its whole fetch': [[1, 2, { error: 'Serialization' }], 'end', [{ error: 'Serialization' }]],
  // Otherwise rows that a consumer does not want would hold retention back for ever.
  'filtered rows do not move the checkpoint': [[2, 'end'], { cursor: 5 }],
};

const applicable = scenarios.filter(({ name }) => !Object.values(NOT_APPLICABLE).some((pattern) => pattern.test(name)));
const isAboutLeases = ({ steps }) => steps.some((step) => step.do === 'claim' || step.do === 'commit');

const matches =
  ({ endAt, keys, namespace = '/', metadata = {}, ...exact } = {}) =>
  (row, { ts }) =>
    (endAt === undefined || ts <= BigInt(endAt)) &&
    (keys?.includes(row.key) ?? true) &&
    `${row.namespace}/`.startsWith(namespace.replace(/\/?$/, '/')) &&
    Object.entries(metadata).every(([key, value]) => JSON.parse(row.metadata.json)[key] === value) &&
    Object.entries(exact).every(([key, value]) => row[key] === value);

async function readerSteps(scratch, events) {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const [times, deliveries] = [[], []];
  let reader;
  const timeOf = (n) => times[n - 1] ?? BigInt(n) * 10n * SECOND;

  /** Nothing shows that a reader is waiting, so it is given a while, but only where that is the right answer. */
  async function take(expected) {
    reader.pending ??= reader.iterator.next().catch(() => ({ error: 'Serialization' }));
    const next = await Promise.race([reader.pending, ...(expected === 'waiting' ? [pause(400, 'waiting')] : [])]);
    if (next === 'waiting') return next;
    reader.pending = undefined;
    if (!next.value) return next.error ? next : 'end';
    deliveries.push(next.value);
    return Number(next.value.rows[0].n);
  }
  async function takeAll(expected, then) {
    const seen = [];
    do seen.push(await take(expected[seen.length]));
    while (typeof seen.at(-1) === 'number' && then(seen));
    return seen;
  }

  const steps = {
    async append({ events: added }) {
      const defaults = { organization: 'acme', namespace: '/a', topic: 'x.y', key: 'k', metadata: {} };
      const rowOf = ({ ts, ...rest }) => ({
        stream: 's',
        ts: BigInt(ts),
        data: { ...defaults, ...rest, n: times.push(BigInt(ts)) },
      });
      await source.append(added.map(rowOf));
      return 'ok';
    },
    async open({ start = 'latest', stop, limit, filter, group = 'g', stream = '', with: wrapper }) {
      const consumer = await follow(file, {
        name: group + stream,
        start: typeof start === 'string' ? start : start.ts ? BigInt(start.ts) : timeOf(start.after) + 1n,
        ...(stop === 'currentEnd' ? { untilEnd: true } : stop && { to: timeOf(stop) + 1n }),
        ...{ limit, filter: matches(filter), inFlight: wrapper?.includes('buffer') ? 1024 : 1 },
      });
      onTestFinished(() => consumer.close());
      reader = { consumer, iterator: consumer[Symbol.asyncIterator]() };
    },
    close: () => reader.consumer.close(),
    next: (_step, expected) => take(expected),
    peek: ({ count }, expected) => takeAll(expected, ({ length }) => length < count),
    drain: (_step, expected) => takeAll(expected, () => deliveries.at(-1).ack()),
    ack: ({ delivery = 0 }) => deliveries.at(delivery - 1).ack(),
    nack: ({ delivery = 0 }) => deliveries.at(delivery - 1).nack(),
    async checkpoint() {
      const [{ position }] = (await consumers({ file }))[0].streams;
      return { cursor: times.filter((ts) => ts < position).length || null };
    },
    sql: () => run(file, "UPDATE wal SET row = CAST('{' AS BLOB) WHERE ts = ?", timeOf(3)),
  };
  await steps.append({ events });
  return steps;
}

function leaseSteps() {
  const store = new Positions();
  onTestFinished(() => store[Symbol.dispose]());
  const [name, track, leases] = [randomUUID(), { identity: randomUUID(), stream: 's' }, {}];
  store.follow(name, track.identity, 0n, []);
  const placeAt = (position) => ({ position, finalTo: position });
  store.place(name, track, placeAt(0n));
  const fenced = (holds) => (holds ? 'ok' : { error: 'OwnershipLost' });
  const steps = {
    claim({ owner, lease, ms = 60_000 }) {
      const worker = { name, owner: name + owner, team: '', identities: [] };
      store.renew(worker, ms);
      const claimed = store.claim(worker, track);
      if (claimed) leases[lease] = { ...claimed, worker };
      return claimed
        ? { generation: Number(claimed.generation), checkpoint: Number(claimed.position) || null }
        : 'refused';
    },
    leaseCheckpoint: ({ lease, cursor }) => fenced(store.checkpoint(leases[lease], placeAt(BigInt(cursor)))),
    renew({ lease }) {
      store.renew(leases[lease].worker, 60_000);
      return steps.leaseCheckpoint({ lease, cursor: 0 });
    },
    release: ({ lease }) => fenced(store.release(leases[lease])),
    sleep: ({ ms }) => pause(ms),
    commit: ({ cursor }) => steps.claim({ owner: 'A', lease: 'a' }) && steps.leaseCheckpoint({ lease: 'a', cursor }),
    checkpoint: () => ({ cursor: Number(store.followersOf(track.identity)[0].positions.get('s').position) }),
  };
  return steps;
}

test.for(applicable)('$name', async (scenario, { scratch }) => {
  const steps = isAboutLeases(scenario) ? leaseSteps() : await readerSteps(scratch, scenario.events);
  const answers = DIFFERENT[scenario.name]?.slice();
  // Cambium's tables are its own.
  for (const step of scenario.steps.filter((each) => !(each.do === 'sql' && each.seen))) {
    const expected = step.seen && (answers?.shift() ?? step.seen);
    const seen = await steps[step.do](step, expected);
    if (expected) expect(seen, JSON.stringify(step)).toEqual(expected);
  }
});
