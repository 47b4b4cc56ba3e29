// Every later version must open these as they are. Never write them again: add a folder for a new release.

import { asUser } from '../support/signing.ts';
import { storedBy } from '../support/stored.ts';
import { expect, test } from '../support/unit.ts';

function storedRelease(release, scratch) {
  storedBy(release, scratch);
  const run = (...args) => {
    const { status, stdout, stderr } = asUser(scratch, 'home', ...args);
    expect([args, status, stderr]).toEqual([args, 0, '']);
    return stdout;
  };
  return { run, json: (...args) => JSON.parse(run(...args, '--json')) };
}

test('what 0.1.0 stored opens whole, and can be carried on with', ({ scratch }) => {
  const { run, json } = storedRelease('0.1.0', scratch);

  expect(json('info', 'run.dendro').sources).toMatchObject([
    {
      labels: { service: 'api' },
      pins: [{ reason: 'incident' }],
      frontiers: [{ stream: 'requests' }],
      streams: [{ sealedRows: 20, liveRows: 0 }],
    },
  ]);
  expect(run('documents', 'run.dendro', 'show', 'dashboard', 'latency')).toBe('{"charts":1}');
  expect(json('notes', 'run.dendro', '--history').notes).toMatchObject([{ text: 'warm-up' }, { text: 'cold caches' }]);
  expect(json('keys').keys).toMatchObject([
    { trust: 'own', fingerprint: expect.stringMatching(/^6a3803d5f059902a/) },
    { name: 'build server' },
    { name: 'release' },
  ]);
  expect(json('check-signature', 'export')).toMatchObject({
    state: 'unchanged',
    isTrusted: true,
    lineage: 'exported from a recording',
  });
  expect(JSON.parse(run('follow', 'run.dendro', '--as', 'report', '--limit', '1')).row.n).toBe(15);

  expect(json('check-signature', 'run.dendro')).toMatchObject({
    state: 'unchanged',
    caveats: [expect.stringMatching(/0\.1\.0.*unsealed rows/)],
  });
  run('restore', 'run.dendro', '--cold', 'cold.dendro', '--sign');
  expect(json('check-signature', 'run.dendro')).toMatchObject({ state: 'unchanged', isTrusted: true, caveats: [] });
  const numbers = run('rows', 'run.dendro', '--stream', 'requests', '--format', 'jsonl').match(/(?<="n":)\d+/g);
  expect(numbers.map(Number)).toEqual([...Array(30).keys()]);
});

test('what 0.2.0 stored opens whole, and can be carried on with', ({ scratch }) => {
  const { run, json } = storedRelease('0.2.0', scratch);
  expect(json('info', 'run.dendro').sources).toMatchObject([
    { pins: [{ reason: 'incident' }], frontiers: [{ stream: 'requests' }], streams: [{ sealedRows: 20 }] },
  ]);
  expect(run('documents', 'run.dendro', 'show', 'dashboard', 'latency')).toBe('{"charts":1}');
  expect(json('notes', 'run.dendro').notes).toMatchObject([{ text: 'cold caches' }]);
  for (const signed of ['run.dendro', 'cold.dendro', 'answers'])
    expect(json('check-signature', signed)).toMatchObject({ state: 'unchanged', isTrusted: true, caveats: [] });
  expect(JSON.parse(run('follow', 'run.dendro', '--as', 'report', '--limit', '1')).row.n).toBe(15);
  expect(json('restore', 'run.dendro', '--cold', 'cold.dendro', '--sign').rows).toBe(10);
  expect(json('export', 'run.dendro', '-o', 'dataset', '--dataset').rows).toBe(10);

  const thinned = () => json('info', 'metrics.dendro').sources[0];
  expect(thinned().thinned).toMatchObject([{ stream: 'cpu_usage', every: '60000000000' }]);
  run('restore', 'metrics.dendro', '--cold', 'metrics.cold.dendro');
  expect(thinned()).toMatchObject({ thinned: [], streams: [{ sealedRows: 60 }] });
  expect(json('report', 'metrics.dendro', '-o', 'report.html', '--view', 'Mine').outcome).toBe('done');
});
