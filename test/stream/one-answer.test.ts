// Every reader must agree with a simple model of a stream, on its values and on what it cannot give.

import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { cellJson, cellText } from '../../src-main/common/cell-text.ts';
import * as cambium from '../../src-main/index.ts';
import { readExported, readManifest } from '../support/parquet.ts';
import { run } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';

/** Values as JSON, by type. Some integers fit no float, and some no int64. */
const VALUES = [
  ['0', '-7', '500'],
  ['1152921504606846976', '9007199254740993'],
  ['18446744073709551615'],
  ['0.5', '-2.25', '1e-7'],
  ['true', 'false'],
  ['"bob"', '"500"', '"a \\"b\\""'],
  ['[1,2]', '{"x":"y"}'],
];
const KEYS = ['a', 'b', 'c'];

/** Within a run of rows a key mostly keeps one type, and may be absent. */
const runs = fc.tuple(...KEYS.map(() => fc.subarray(VALUES, { maxLength: 2 }))).chain((types) =>
  fc.array(fc.tuple(...types.map((own) => fc.constantFrom(undefined, ...own.flat()))), {
    minLength: 1,
    maxLength: 4,
  }),
);

const archives = fc.record({
  segments: fc.array(runs, { minLength: 2, maxLength: 4 }),
  tail: runs,
  gapAfter: fc.nat(3),
  damaged: fc.nat(4),
  cut: fc.nat(3),
});

const objectOf = (pairs) => Object.fromEntries(pairs.filter(([, value]) => value !== undefined && value !== null));
const asText = (json) => (json.startsWith('"') ? JSON.parse(json) : json);
const lossesIn = ({ leftOut }) => leftOut.map(({ first, last, rows, reason }) => ({ first, last, rows, reason }));

async function build(file, { segments, tail, gapAfter, damaged }) {
  await using writer = await cambium.createWriter(file);
  const source = await writer.addSource({ clockAnchor: 0n, uuid: randomUUID() });
  let ts = 0n;
  const parts = [];
  for (const [index, run] of [...segments, tail].entries()) {
    const rows = run.map((values) => ({ ts: ++ts, values: objectOf(KEYS.map((key, place) => [key, values[place]])) }));
    const dataOf = (values) => `{${Object.entries(values).map(([key, json]) => `"${key}":${json}`)}}`;
    await source.append(rows.map((row) => ({ stream: 's', ts: row.ts, data: dataOf(row.values) })));
    if (index < segments.length) await source.seal();
    if (index === gapAfter) ts += 1000n;
    parts.push(rows);
  }
  const [lost = []] = damaged < segments.length ? parts.splice(damaged, 1) : [];
  return { rows: parts.flat(), lost };
}

/** Each row as its time, and the text of each key's value. */
function shown(columns, rows, textOf) {
  return rows.map((row) => {
    const { _ts, ...cells } = objectOf(columns.map(({ name }, index) => [name, row[index]]));
    const keyed = Object.entries(cells).filter(([name]) => !name.startsWith('_'));
    return { ts: _ts, values: Object.fromEntries(keyed.map(([name, cell]) => [name, textOf(cell)])) };
  });
}

test('rows, SQL, export, follow and a trim give the same values and the same losses', async ({ scratch }) => {
  const [file, output, part] = ['a', 'out', 'part'].map((name) => scratch.path(name));
  const property = fc.asyncProperty(archives, async (shape) => {
    for (const path of [file, output, part]) rmSync(path, { recursive: true, force: true });
    const model = await build(file, shape);
    run(file, 'UPDATE segments SET bytes = zeroblob(length(bytes)) WHERE seq = ?', shape.damaged);
    // A cut needs a segment that decodes.
    const from = shape.damaged === 0 ? 1n : BigInt(1 + shape.cut);
    const rows = model.rows.filter(({ ts }) => ts >= from);
    const span = { first: model.lost[0]?.ts, last: model.lost.at(-1)?.ts };
    const losses = span.last >= from ? [{ ...span, rows: model.lost.length, reason: 'damaged-segment' }] : [];
    fc.pre(rows.length > 0 && !(span.first < from && from <= span.last));

    const page = await cambium.rows({ file, stream: 's', from });
    expect([shown(page.columns, page.rows, cellJson), lossesIn(page)]).toEqual([rows, losses]);

    const result = await cambium.sql({ file, from, query: 'SELECT * EXCLUDE (_time, _source) FROM s ORDER BY _ts' });
    const texts = rows.map(({ ts, values }) => ({
      ts,
      values: Object.fromEntries(Object.entries(values).map(([key, json]) => [key, asText(json)])),
    }));
    expect([shown(result.columns, result.rows, cellText), lossesIn(result)]).toEqual([texts, losses]);

    expect(lossesIn(await cambium.exportArchives({ files: [file], output, from }))).toEqual(losses);
    const { names } = await readExported(output, 's');
    expect([names, names]).toEqual([page, result].map(({ columns }) => columns.map(({ name }) => name)));
    await cambium.exportArchives({ files: [file], output, from, format: 'jsonl', force: true });
    const lineOf = (row) => `{${names.map((name, index) => `"${name}":${cellJson(row[index])}`)}}\n`;
    expect(readFileSync(`${output}/${readManifest(output).files[0].path}`, 'utf8')).toBe(
      page.rows.map(lineOf).join(''),
    );

    const [followed, missed] = [[], []];
    const onMissed = ({ from: first, to }) => missed.push({ first, last: to - 1n });
    for await (const { ts, rows: own, ack } of await cambium.follow(file, { start: from, untilEnd: true, onMissed })) {
      followed.push({ ts, values: objectOf(KEYS.map((key) => [key, key in own[0] ? cellJson(own[0][key]) : null])) });
      ack();
    }
    expect([followed, missed]).toEqual([rows, losses.map(() => span)]);

    const { outcome } = await cambium.trim({ file, output: part, from });
    const trimmed = await cambium.rows({ file: part, stream: 's' });
    expect([shown(trimmed.columns, trimmed.rows, cellJson), lossesIn(trimmed)]).toEqual([rows, losses]);
    expect(outcome).toBe(losses.length > 0 ? 'incomplete' : 'done');
  });
  await fc.assert(property, { seed: 18, numRuns: 25 });
});
