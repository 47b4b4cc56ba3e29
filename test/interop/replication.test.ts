import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import * as fc from 'fast-check';
import { onTestFinished } from 'vitest';
import { publish, subscribe } from '../../src-main/index.ts';
import { CAMBIUM, runProgram } from '../support/cli.ts';
import { ROOT } from '../support/files.ts';
import { connection, replicate } from '../support/frames.ts';
import { expect, test } from '../support/unit.ts';
import { writing } from '../support/writing.ts';
import { dendro, digests, generate, oracle, REZOLUS_ARCHIVES, series, startOracle } from './oracles.ts';

const PEERS = [
  ['0.6.1', [], () => oracle('dendro')],
  ['0.2.1', ['--v4'], () => join(ROOT, '.toolchain/replica/debug/replica')],
];

const peer = (program, ...args) => expect(runProgram([program(), ...args])).toMatchObject({ status: 0, stderr: '' });

test.for(
  PEERS.flatMap((each) => [
    [...each, []],
    [...each, ['--leave-tail']],
  ]),
)('dendro %s subscribes to Cambium, and Cambium to it %$', async ([, flags, program, shape], { scratch }) => {
  const origin = generate(scratch.path('origin'), flags, ...shape);
  const ours = scratch.write('ours', Buffer.concat(await Array.fromAsync(publish(origin))));
  peer(program, 'subscribe', ours, scratch.path('their copy'));
  peer(program, 'publish', origin, scratch.path('theirs'));
  for (let connections = 0; connections < 2; connections++)
    await subscribe(scratch.path('our copy'), createReadStream(scratch.path('theirs')));
  for (const copy of ['their copy', 'our copy']) {
    dendro(...flags, 'verify', scratch.path(copy));
    expect(digests(scratch.path(copy), ...flags)).toEqual(digests(origin, ...flags));
  }
});

test.for(PEERS)('dendro %s follows seals, changes and a long tail', async ([release, , program], { scratch }) => {
  const { file, source } = await writing(scratch, { encoder: 'json/1' });
  const link = connection(file, { release });
  let ts = 0n;
  for (const count of [3, 25_000, 2]) {
    await source.append(Array.from({ length: count }, () => ({ stream: 's', ts: ++ts, data: { ts } })));
    await source.addCallerRows('notes', [{ ts, bytes: Buffer.from('x') }]);
    await source.patchMetadata({ count: String(count) });
    for (let polls = 0; polls < 2; polls++) await link.poll();
    await source.seal();
  }
  peer(program, 'subscribe', scratch.write('frames', link.sent), scratch.path('copy'));
  expect(digests(scratch.path('copy'))).toEqual(digests(file));
});

test.for(REZOLUS_ARCHIVES)('Rezolus finds the same series in a copy of %s', async ([, path], { scratch }) => {
  const [origin, copy] = [scratch.copy(path), scratch.path('copy')];
  await replicate(origin, copy);
  expect(series(copy)).toEqual(series(origin));
});

test('a live writer of upstream is replicated through 50 kills of either end', async ({ scratch }) => {
  const [origin, copy] = [scratch.path('origin'), scratch.path('copy')];
  const shape = ['--rows', 1e6, '--segment-rows', 70, '--commit-rows', 3, '--caller-every', 11, '--pace-ms', 5];
  const writer = await startOracle('dendro', 1, 'generate', origin, ...shape);
  onTestFinished(() => writer.child.kill());
  function connect(...flags) {
    const start = (input, ...args) => spawn(CAMBIUM[0], [CAMBIUM[1], ...args], { stdio: [input, 'pipe', 'ignore'] });
    const publisher = start('ignore', 'publish', origin, ...flags);
    const ends = [publisher, start(publisher.stdout, 'subscribe', copy)];
    publisher.stdout.destroy();
    return { ends, over: Promise.all(ends.map((end) => once(end, 'exit'))) };
  }
  for (const [victim, milliseconds] of await fc.sample(fc.tuple(fc.nat(1), fc.nat(900)), { seed: 10, numRuns: 50 })) {
    const { ends, over } = connect('--follow');
    await pause(400 + milliseconds);
    ends[victim].kill('SIGKILL');
    await over;
  }
  expect(dendro('verify', copy).segments).toBeGreaterThan(0);
  writer.child.kill('SIGKILL');
  await writer.exited;
  expect(await connect().over).toEqual([
    [0, null],
    [0, null],
  ]);
  dendro('verify', copy);
  expect(dendro('dump', copy).sources).toEqual(dendro('dump', origin).sources);
});
