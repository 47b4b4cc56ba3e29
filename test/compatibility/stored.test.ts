// Every later version must open these as they are. Never write them again: add a folder for a new release.

import { asUser } from '../support/signing.ts';
import { storedBy } from '../support/stored.ts';
import { expect, test } from '../support/unit.ts';

test('what 0.1.0 stored opens whole, and can be carried on with', ({ scratch }) => {
  storedBy('0.1.0', scratch);
  const run = (...args) => {
    const { status, stdout, stderr } = asUser(scratch, 'home', ...args);
    expect([args, status, stderr]).toEqual([args, 0, '']);
    return stdout;
  };
  const json = (...args) => JSON.parse(run(...args, '--json'));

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
