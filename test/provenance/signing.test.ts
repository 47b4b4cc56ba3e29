import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import * as cambium from '../../src-main/index.ts';
import { JSON_START, SECOND } from '../support/files.ts';
import { asUser, metadataOf, tamper } from '../support/signing.ts';
import { append, execute, rows, run } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const { checkSignature, sign } = cambium;
const check = (file) => checkSignature({ file });
const outcomeOf = async (file) => {
  const { state, findings } = await check(file);
  return [state, ...findings.flatMap((finding) => (finding.state === state ? finding.names : []))];
};

async function signed(scratch, name = 'json-v4') {
  const file = scratch.fixture(name);
  await cambium.seal({ file, sign: true });
  return file;
}

test('checking writes nothing, and tells unsigned from unchanged, and from rows that were added', async ({
  scratch,
}) => {
  const file = scratch.fixture('json-v4');
  expect(await check(file)).toMatchObject({ state: 'unsigned', isTrusted: false, lineage: null });
  await sign({ file });
  expect(await outcomeOf(file)).toEqual(['unchanged']);
  append(file, 'sensor/00', [[JSON_START + 100n * SECOND, '{"n":100}']]);
  expect(await outcomeOf(file)).toEqual(['grown', 'sensor/00']);
  // A recorder seals what was signed as live rows, which changes none of them.
  await cambium.seal({ file });
  expect(await outcomeOf(file)).toEqual(['grown', 'sensor/00', 'clock offsets']);

  await sign({ file });
  const before = scratch.state();
  expect(await check(file)).toMatchObject({
    state: 'unchanged',
    isTrusted: true,
    steps: [{}, {}],
    signers: [{ trust: 'own' }],
  });
  expect(scratch.state()).toEqual(before);
  append(file, 'new', [[1, '{}']]);
  expect(await outcomeOf(file)).toEqual(['grown', 'new']);
});

test('one changed bit in any segment is found, and its stream is named', async ({ scratch }) => {
  const file = await signed(scratch, 'json-v5');
  for (const [id, stream, bytes] of rows(file, 'SELECT rowid, stream, bytes FROM segments')) {
    const [bit] = await fc.sample(fc.nat(bytes.length * 8 - 1), { seed: Number(id), numRuns: 1 });
    const flipped = bytes.map((byte, index) => (index === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte));
    run(file, 'UPDATE segments SET bytes = ? WHERE rowid = ?', flipped, id);
    expect(await outcomeOf(file)).toEqual(['changed', stream]);
    run(file, 'UPDATE segments SET bytes = ? WHERE rowid = ?', bytes, id);
  }
  expect(await outcomeOf(file)).toEqual(['unchanged']);
});

test.for([
  ["DELETE FROM segments WHERE stream = 'sensor/01' AND seq = 3", /differ.*sensor\/01/],
  ["DELETE FROM segments WHERE stream = 'sensor/01'", /gone: sensor\/01/],
  ['INSERT INTO segments SELECT source_id, stream, 99, rows, first_ts, last_ts, bytes FROM segments LIMIT 1', /differ/],
  ['UPDATE segments SET first_ts = first_ts + 1 WHERE seq = 0', /differ/],
  [`UPDATE sources SET labels = '{"host":"other"}'`, /labels differ/],
  ["UPDATE sources SET uuid = 'other' WHERE id = 1", /another uuid/],
  ['PRAGMA foreign_keys = OFF; DELETE FROM sources WHERE id = 2', /sources are gone: web-02/],
])('%s shows as a change', async ([sql, detail], { scratch }) => {
  const file = await signed(scratch, 'json-v5');
  execute(file, sql);
  expect(await check(file)).toMatchObject({
    state: 'changed',
    findings: expect.arrayContaining([expect.objectContaining({ detail: expect.stringMatching(detail) })]),
  });
});

const OLDEST = /"operation":"seal"/;
const FORGERIES = [
  [
    'a changed summary',
    'bad-signature',
    (all, find) => (all[find(/"fn":"result"/)] = all[find(/"fn":"result"/)].replace('This is', 'That is')),
  ],
  ['changed content', 'bad-signature', (all, find) => (all[find(OLDEST)] += ' ')],
  ['a receipt under another hash', 'bad-signature', (all, find) => (all['cambium.receipt.0'] = all[find(/"sig"/)])],
  ['text that is not JSON', 'bad-signature', (all) => (all['cambium.receipt.0'] = '{')],
  [
    'a number that a schema overlooks',
    'bad-signature',
    (all, find) => (all['cambium.receipt.0'] = all[find(/"sig"/)].replace('"valid":{}', '"valid":{"__proto__":1e999}')),
  ],
  ['deep nesting', 'bad-signature', (all) => (all['cambium.receipt.0'] = '['.repeat(1e5) + ']'.repeat(1e5))],
  ['a large receipt', 'bad-signature', (all) => (all['cambium.receipt.0'] = 'x'.repeat(2e6))],
  ['a receipt past the limit of all metadata', 'bad-signature', (all) => (all['cambium.receipt.0'] = 'x'.repeat(65e6))],
  ['a missing request', 'missing-link', (all, find) => (all[find(/"fn":"request"/)] = undefined)],
  ['missing content', 'missing-link', (all, find) => (all[find(OLDEST)] = undefined)],
  ['a missing key', 'missing-link', (all, find) => (all[find(/"alg"/)] = undefined)],
];

test.for(FORGERIES)('%s is reported as %s, and the archive still opens', async ([, state, forge], { scratch }) => {
  const file = await signed(scratch);
  await cambium.compact({ files: [file], sign: true });
  tamper(file, forge);
  expect((await check(file)).state).toBe(state);
  expect((await cambium.rows({ file, stream: 'sensor/00' })).rows).toHaveLength(100);
  expect((await cambium.notes({ file })).notes).toEqual([]);
});

const addDocument = (id, name = 'n') =>
  `INSERT INTO documents VALUES (${id}, 'uuid-${id}', 'k', '${name}', 's', '1', 7, NULL)`;
const addEvent = `UPDATE sources SET metadata = json_set(metadata, '$.events',
  json_insert(metadata ->> 'events', '$.events[#]', json('{"timestamp":5,"description":"later"}')) || '')`;

test.for([
  ['changed', `UPDATE wal SET row = CAST('{"n":-1}' AS BLOB) WHERE rowid = (SELECT min(rowid) FROM wal)`],
  ['changed', 'UPDATE wal SET wall_offset = wall_offset + 1'],
  ['changed', 'DELETE FROM wal WHERE ts = (SELECT max(ts) FROM wal)'],
  ['changed', `UPDATE sources SET metadata = json_set(metadata, '$.producer_version', 'other')`],
  ['changed', `UPDATE sources SET metadata = replace(metadata, 'deploy', 'outage')`],
  ['changed', `UPDATE sources SET metadata = json_remove(metadata, '$.events')`],
  ['changed', "UPDATE caller_rows SET blob = x'00' WHERE rowid = 1"],
  ['changed', 'DELETE FROM caller_rows WHERE rowid = 1'],
  ['changed', "UPDATE documents SET body = '2'"],
  ['changed', 'DELETE FROM documents'],
  ['changed', 'UPDATE clock_offsets SET offset_ns = offset_ns + 1'],
  ['changed', 'DELETE FROM clock_offsets'],
  ['changed', "UPDATE segment_indexes SET bytes = x'00' WHERE seq = 1"],
  ['changed', 'DELETE FROM segment_indexes WHERE seq = 1'],
  ['changed', 'UPDATE sources SET complete = 0'],
  ['changed', addDocument(2)],
  ['grown', addDocument(2, 'other')],
  ['grown', addEvent],
  ['grown', "INSERT INTO caller_rows SELECT 1, 'notes', max(ts) + 1, x'00' FROM caller_rows"],
  ['grown', 'INSERT INTO clock_offsets SELECT 1, max(ts) + 1, 0 FROM clock_offsets'],
])('an archive is %s after %s', async ([state, sql], { scratch }) => {
  const file = scratch.fixture('json-v5');
  const events = JSON.stringify({ events: [{ timestamp: 1, description: 'deploy' }] });
  run(file, `UPDATE sources SET complete = 1, metadata = json_set(metadata, '$.events', ?)`, events);
  execute(file, addDocument(1));
  await sign({ file });
  execute(file, sql);
  const { sound, signature } = await cambium.verify({ file });
  expect([(await check(file)).state, signature, sound]).toEqual([state, state, state === 'grown']);
});

test('no job signs a changed archive until the change is accepted', async ({ scratch }) => {
  const [file, output] = [await signed(scratch), scratch.path('out')];
  execute(file, 'DELETE FROM segments WHERE seq = 1');
  const before = scratch.state();
  for (const [name, request] of [
    ['sign', { file }],
    ['compact', { files: [file], sign: true }],
    ['trim', { file, output, sign: true }],
    ['combine', { files: [file], output, sign: true }],
    ['exportArchives', { files: [file], output, sign: true }],
  ])
    await expectFailure(cambium[name](request), 'conflict', /does not hold.*--accept-changes/);
  expect([scratch.state(), (await cambium.planSign({ file })).blocked.kind]).toEqual([before, 'conflict']);

  await sign({ file, acceptChanges: true });
  await cambium.edit({ file, labels: { arm: 'a' }, sign: true });
  const { caveats } = await check(file);
  expect(caveats).toEqual([expect.stringMatching(/no longer held/)]);
  expect((await cambium.verify({ file })).findings).toMatchObject([{ code: 'signature-caveat', detail: caveats[0] }]);
});

test('signing again after a change or a forgery keeps saying so', async ({ scratch }) => {
  const file = await signed(scratch);
  expect((await cambium.compact({ files: [file] })).notes.at(-1).code).toBe('chain-not-extended');
  expect(
    (await cambium.trim({ file, output: scratch.path('t'), sign: true, acceptChanges: true })).notes,
  ).toMatchObject([{ code: 'input-changed' }]);
  expect(await check(scratch.path('t'))).toMatchObject({
    state: 'unchanged',
    steps: [{ inputs: [{ state: 'changed' }] }, {}],
  });

  tamper(file, (all, find) => (all[find(OLDEST)] = undefined));
  await sign({ file, acceptChanges: true });
  expect(await check(file)).toMatchObject({ state: 'unchanged', steps: [{ inputs: [{ state: 'missing-link' }] }] });
  expect(Object.keys(metadataOf(file)).filter((key) => key.startsWith('cambium.replaced.'))).toHaveLength(2);
});

test('an export carries the lineage of all that it came from, without their folders', async ({ scratch }) => {
  const files = [await signed(scratch), await signed(scratch, 'json-v5')];
  const [both, part, output] = ['both', 'part', 'out'].map((name) => scratch.path(name));
  await cambium.combine({ files, output: both, sign: true });
  await cambium.trim({ file: both, output: part, from: 'start+40s', sign: true });
  const request = { files: [part], output, sign: true };
  expect((await cambium.planExport(request)).command).toMatch(/ --sign$/);
  await cambium.exportArchives(request);

  const { state, lineage, steps } = await check(output);
  expect([state, lineage]).toEqual(['unchanged', 'exported from a trim of two combined recordings']);
  const graph = steps.map(({ operation, parents, dependents }) => [operation, parents.length, dependents.length]);
  expect(graph).toEqual([
    ['export', 1, 0],
    ['trim', 1, 1],
    ['combine', 2, 1],
    ['seal', 0, 1],
    ['seal', 0, 1],
  ]);
  expect(steps[1].parameters).toEqual({ file: 'both', output: 'part', from: 'start+40s' });
  expect(readFileSync(`${output}/receipts.json`, 'utf8')).not.toContain(scratch.folder);
});

test.for([{}, { format: 'csv' }, { dataset: true }])(
  'one changed byte in any file of an export is found: %o',
  async (options, { scratch }) => {
    const [file, output] = [scratch.fixture('json-v4'), scratch.path('out')];
    await cambium.exportArchives({ files: [file], output, ...options });
    await sign({ file: output });
    const paths = Object.keys(scratch.state()).filter(
      (name) => /^out\/.*\.\w+$/.test(name) && !/receipts|\/\./.test(name),
    );
    expect(paths.length).toBeGreaterThan(2);
    for (const path of paths) {
      const bytes = readFileSync(scratch.path(path));
      scratch.write(
        path,
        bytes.map((byte, index) => byte ^ Number(index === bytes.length >> 1)),
      );
      expect(await outcomeOf(output)).toEqual(['changed', path.slice(4)]);
      scratch.write(path, bytes);
    }
    writeFileSync(`${output}/more.parquet`, '');
    expect(await outcomeOf(output)).toEqual(['grown', 'more.parquet']);
    rmSync(`${output}/manifest.json`);
    expect(await outcomeOf(output)).toEqual(['changed', 'manifest.json']);
    writeFileSync(`${output}/receipts.json`, '[]');
    expect(await outcomeOf(output)).toEqual(['bad-signature']);
  },
);

test('an export that is replaced loses its receipts, and a dataset that is added to builds on them', async ({
  scratch,
}) => {
  const [files, output, dataset] = [[scratch.fixture('json-v4')], scratch.path('out'), scratch.path('set')];
  await cambium.exportArchives({ files, output, sign: true });
  await cambium.exportArchives({ files, output, force: true });
  expect(await outcomeOf(output)).toEqual(['unsigned']);
  for (const to of ['start+50s', 'end'])
    await cambium.exportArchives({ files, to, output: dataset, dataset: true, sign: true });
  expect(await check(dataset)).toMatchObject({ state: 'unchanged', steps: [{}, {}] });
  await expectFailure(sign({ file: scratch.folder }), 'usage', /not an export/);
});

test('every operation can add to a chain', async ({ scratch }) => {
  const [file, cold, copy, saved, imported] = [
    await signed(scratch),
    ...['cold', 'copy', 'saved', 'new'].map((name) => scratch.path(name)),
  ];
  const table = scratch.write('t.csv', 'time,n\n2030-01-01T00:00:00,1\n');
  const jobs = [
    ['evict', { files: [file], before: 'start+45s', cold }, file, cold],
    ['restore', { file, cold }, file],
    ['edit', { file, labels: { arm: 'a' } }, file],
    ['drop', { file, streams: ['sensor/01'] }, file],
    ['importFiles', { inputs: [table], into: file }, file],
    ['copy', { file, output: copy }, copy, file],
    ['recover', { file: copy, output: saved }, saved],
    ['importFiles', { inputs: [table], output: imported }, imported],
  ];
  for (const [name, request, ...results] of jobs) {
    expect((await cambium[name]({ ...request, sign: true })).checks.at(-1)).toMatch(/^Signed with your key/);
    for (const result of results) expect([name, ...(await outcomeOf(result))]).toEqual([name, 'unchanged']);
  }
  expect([(await check(saved)).lineage, (await check(imported)).lineage]).toEqual([
    'a recovery of a copy of a recording',
    'an import',
  ]);
});

test('a key is made on first use for its owner alone, and is untrusted elsewhere until accepted', ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const [sender, receiver] = ['sender', 'receiver'].map(
    (user) =>
      (...args) =>
        asUser(scratch, user, ...args),
  );
  expect(sender('seal', file).status + sender('sign', file, '--dry-run').status).toBe(0);
  const key = scratch.path('sender', 'signing-key.pem');
  expect([existsSync(key), receiver('check-signature', file).status]).toEqual([false, 3]);
  sender('sign', file);
  if (process.platform !== 'win32') {
    expect(statSync(key).mode & 0o777).toBe(0o600);
    chmodSync(key, 0o644);
    expect(sender('sign', file)).toMatchObject({ status: 1, stderr: expect.stringMatching(/chmod 600/) });
  }

  expect(receiver('check-signature', file)).toMatchObject({ status: 0, stdout: expect.stringMatching(/not trusted/) });
  expect(receiver('check-signature', file, '--require-trusted').status).toBe(3);
  expect(readdirSync(scratch.path('receiver'))).toEqual(['cache']);
  const groups = /([\da-f]{4} ?){8}/.exec(sender('keys').stdout)[0].toUpperCase().trim().split(' ');
  receiver('keys', 'trust', ...groups, '--name', 'build server');
  expect(receiver('check-signature', file, '--require-trusted')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/build server/),
  });
  receiver('keys', 'distrust', ...groups);
  expect(JSON.parse(receiver('check-signature', file, '--json').stdout).isTrusted).toBe(false);
  cpSync(file, scratch.path('sent'));
  execute(scratch.path('sent'), 'DELETE FROM segments WHERE seq = 1');
  expect(receiver('check-signature', 'sent').status).toBe(3);
});

test('a note keeps every version, is read as of any time, and goes wherever a source does', async ({ scratch }) => {
  const file = await signed(scratch, 'json-v5');
  const { id } = await cambium.annotate({ file, text: 'warm-up\n🫩', from: 1n, to: 5n });
  await cambium.annotate({ file, id, text: 'cold caches' });
  await cambium.annotate({ file, id, delete: true });
  const { notes: history } = await cambium.notes({ file, history: true });
  expect(history).toMatchObject([
    { text: 'warm-up\n🫩' },
    { text: 'cold caches', from: 1n, to: 5n },
    { deleted: true },
  ]);

  const output = scratch.path('part');
  await cambium.trim({ file, output, sources: ['web-02'] });
  const asOf = async (time) => (await cambium.notes({ file: output, asOf: time })).notes;
  const times = [history[0].written - 1n, history[1].written - 1n, history[1].written, undefined];
  expect(await Promise.all(times.map(asOf))).toEqual([[], [history[0]], [history[1]], []]);
  expect(await outcomeOf(file)).toEqual(['unchanged']);
  await expectFailure(cambium.annotate({ file, id: 'nope', text: 'x' }), 'no-match', new RegExp(id));
});

test('a source that loses its receipts, or is lost itself, shows, also once the rest is signed again', async ({
  scratch,
}) => {
  const file = await signed(scratch, 'json-v5');
  execute(file, "UPDATE sources SET metadata = '{}' WHERE id = 2");
  expect(await outcomeOf(file)).toEqual(['missing-link']);
  await cambium.drop({ file, sources: ['web-02'] });
  await sign({ file, acceptChanges: true });
  expect(await check(file)).toMatchObject({ state: 'unchanged', caveats: [expect.stringMatching(/no longer held/)] });
});

test('adding to a damaged dataset says so, and a part of an export stands for the whole, which imports', async ({
  scratch,
}) => {
  const request = { files: [scratch.fixture('json-v4')], output: scratch.path('set'), dataset: true, sign: true };
  const { files } = await cambium.exportArchives({ ...request, dataset: false, output: scratch.path('out') });
  expect(await check(scratch.path('out', files[0].path))).toMatchObject({
    path: scratch.path('out'),
    state: 'unchanged',
  });
  expect(
    (await cambium.importFiles({ inputs: [scratch.path('out')], output: scratch.path('back') })).rows,
  ).toBeGreaterThan(0);

  await cambium.exportArchives({ ...request, to: 'start+50s' });
  writeFileSync(scratch.path('set', 'manifest.json'), ' ', { flag: 'a' });
  await cambium.exportArchives({ ...request, acceptChanges: true });
  expect(await check(request.output)).toMatchObject({
    caveats: [expect.anything()],
    lineage: 'a dataset of several exports',
  });
});

test("an untrusted key's version of a note hides no trusted one, and an unsound note costs no lineage", async ({
  scratch,
}) => {
  const file = await signed(scratch);
  const { id } = await cambium.annotate({ file, text: 'warm-up' });
  expect(asUser(scratch, 'other', 'annotate', file, '--id', id, '--delete').status).toBe(0);
  expect([(await cambium.notes({ file })).notes, await check(file)]).toMatchObject([
    [{ text: 'warm-up' }],
    { isTrusted: false },
  ]);

  tamper(file, (all, find) => (all[find(/"deleted":false/)] += ' '));
  expect(asUser(scratch, 'other', 'notes', file).status).toBe(3);
  for (const call of [cambium.planSign, sign])
    expect((await call({ file, acceptChanges: true })).notes.filter(({ code }) => code === 'set-aside')).toHaveLength(
      1,
    );
  expect(await check(file)).toMatchObject({ state: 'unchanged', steps: [{}, { operation: 'seal' }] });
});

test('archives that one job changes side by side keep their own histories', async ({ scratch }) => {
  const [files, cold] = [[await signed(scratch), await signed(scratch, 'json-v5')], scratch.path('cold')];
  await cambium.compact({ files: [files[0]], rows: 60 });
  await cambium.evict({ files, before: 'start+65s', cold, sign: true, acceptChanges: true });
  await cambium.restore({ file: files[1], cold, sign: true });
  const { steps } = await check(files[1]);
  expect(steps.map(({ operation }) => operation)).toEqual(['restore', 'evict', 'seal']);
  expect((await check(files[0])).caveats).toHaveLength(1);
});

test("a combine's labels do not put an input's folder into its receipt", async ({ scratch }) => {
  const [files, output] = [['json-v4', 'json-v5'].map((name) => scratch.fixture(name)), scratch.path('both')];
  await cambium.combine({ files, output, relabel: [{ of: files[0], labels: { arm: 'a' } }], sign: true });
  expect((await check(output)).steps[0].parameters.relabel).toEqual([{ of: 'json-v4.dendro', labels: { arm: 'a' } }]);
});
