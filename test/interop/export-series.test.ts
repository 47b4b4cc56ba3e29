// Prometheus and Rezolus read what is exported for them.

import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { exportArchives, info, sample } from '../../src-main/index.ts';
import { SECOND } from '../support/files.ts';
import { append, emptyArchive } from '../support/sql.ts';
import { expect, test } from '../support/unit.ts';
import { python, rezolus, REZOLUS_ARCHIVES, samples, series, withoutRuns } from './oracles.ts';

const RECORDINGS = samples('.parquet').map((path) => [basename(path), path]);

async function exported(scratch, file, format, more = {}) {
  const { files } = await exportArchives({ files: [file], output: scratch.path(format), format, ...more });
  return files.map(({ path }) => scratch.path(format, path));
}

/** Some seconds from the end, which has live rows, and is cut inside a segment. */
async function lastSeconds(file, seconds) {
  const ends = (await info({ file })).sources.flatMap(({ streams }) => streams.map(({ last }) => last));
  const to = ends.reduce((a, b) => (a > b ? a : b));
  return { from: to - seconds * SECOND, to };
}

/** Each sample that Prometheus has of the file, as `{labels, value, time}`. */
function throughPrometheus(file) {
  const promtool = (...args) => execFileSync('promtool', ['tsdb', ...args], { encoding: 'utf8', maxBuffer: 2 ** 29 });
  const data = `${file}-data`;
  mkdirSync(`${data}/wal`, { recursive: true });
  promtool('create-blocks-from', 'openmetrics', file, data);
  return Array.from(promtool('dump', data).matchAll(/^\{(.*)\} (\S+) (\d+)$/gm), ([, pairs, value, time]) => ({
    labels: Object.fromEntries(
      pairs.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g).map(([, key, text]) => [key, JSON.parse(text)]),
    ),
    value: Number(value),
    time: Number(time),
  }));
}

const keyOf = (labels, time) => {
  const shown = Object.entries(labels).filter(([key, value]) => value !== '' && !/^__(?!name)/.test(key));
  return `${shown.sort().join(' ')} ${time}`;
};

function upperBound(bucket, power) {
  const [group, place] = [bucket >> power, bucket % 2 ** power];
  return group === 0 ? BigInt(place) : (BigInt(2 ** power + place + 1) << BigInt(group - 1)) - 1n;
}

/** The oracle lists each bucket that is not empty, and its count. */
const countsIn = (words) =>
  new Map(words.flatMap((word, at) => (at % 2 === 0 ? [[Number(word), Number(words[at + 1])]] : [])));

/** What Prometheus must have of one series that Rezolus's reader finds. */
function expectedOf({ name, labels: stored, kind, config, values }, sourceLabels) {
  const own = Object.fromEntries(
    Object.entries(stored).map(([key, value]) => [key in sourceLabels ? `exported_${key}` : key, value]),
  );
  const at = (time, ending, value, more) => {
    const labels = { ...own, ...sourceLabels, ...more, __name__: name.replace(/[^\w:]/g, '_') + ending };
    return [keyOf(labels, BigInt(time) / 1_000_000n), Number(value)];
  };
  if (kind === 'Counter')
    return values.map(([time, value]) => at(time, name.endsWith('_total') ? '' : '_total', value));
  if (kind === 'Gauge') return values.map(([time, value]) => at(time, '', value));
  const all = values.map(([time, , ...words]) => [time, countsIn(words)]);
  const used = [...new Set(all.flatMap(([, counts]) => [...counts.keys()]))].sort((a, b) => a - b);
  return all.flatMap(([time, counts]) => {
    let reached = 0;
    const lines = used.map((bucket) =>
      at(time, '_bucket', (reached += counts.get(bucket) ?? 0), { le: `${upperBound(bucket, config[0])}.0` }),
    );
    return [...lines, at(time, '_bucket', reached, { le: '+Inf' }), at(time, '_count', reached)];
  });
}

// The synthetic archives have names that must change.
const REAL = REZOLUS_ARCHIVES.filter(([name]) => !name.includes('synth'));

test.for(REAL)('promtool loads %s, and has its values', async ([, path], { scratch }) => {
  const file = scratch.copy(path);
  const range = await lastSeconds(file, 6n);
  const [{ labels, series: all }] = series(file, range, '--values');
  const expected = new Map(all.filter(({ name }) => name !== 'duration').flatMap((each) => expectedOf(each, labels)));
  const found = throughPrometheus((await exported(scratch, file, 'openmetrics', range))[0]).filter(
    ({ labels }) => !/^duration$|_sum$/.test(labels.__name__),
  );
  expect(found.filter(({ labels, time, value }) => expected.get(keyOf(labels, time)) !== value).slice(0, 3)).toEqual(
    [],
  );
  expect(found).toHaveLength(expected.size);
});

test('promtool takes every sample of awkward archives', async ({ scratch }) => {
  await sample({ output: scratch.path('sample.dendro') });
  for (const file of [scratch.fixture('rezolus-synth'), scratch.fixture('json-v5'), scratch.path('sample.dendro')]) {
    const output = `${file}-out`;
    const { files } = await exportArchives({ files: [file], output, format: 'openmetrics', from: 'end-2m' });
    for (const { path } of files) {
      const lines = readFileSync(`${output}/${path}`, 'utf8').match(/^[^#]/gm);
      expect(throughPrometheus(`${output}/${path}`)).toHaveLength(lines.length);
    }
  }
});

test('text and early times reach Prometheus as they are', async ({ scratch }) => {
  const file = emptyArchive(scratch);
  const text = 'a"} 1\n# EOF\\ é';
  append(
    file,
    text,
    [1001, 1003, 1004].map((milliseconds) => [milliseconds * 1e6, '{"9 lives":1}']),
  );
  const found = throughPrometheus((await exported(scratch, file, 'openmetrics'))[0]);
  expect(found.map(({ labels, time }) => [labels.__name__, labels.stream, time])).toEqual(
    [1001, 1003, 1004].map((time) => ['_9_lives', text, time]),
  );
});

/** Without what says where they are stored. A histogram's later layout of buckets has a name of its own. */
const contentOf = (source) =>
  withoutRuns(source.series)
    .filter(({ samples }) => samples > 0)
    .map((each) => JSON.stringify({ ...each, name: each.name.replace('regrouped_2', 'regrouped'), table: undefined }))
    .sort();

test.for(REZOLUS_ARCHIVES)('Rezolus finds the same series in a recording of %s', async ([, path], { scratch }) => {
  const file = scratch.copy(path);
  for (const range of [{}, await lastSeconds(file, 12n)]) {
    const recordings = await exported(scratch, file, 'rezolus', { ...range, force: true });
    const found = recordings.map((recording) => {
      const archive = `${recording}-${range.from}.dendro`;
      rezolus('import', recording, archive);
      return contentOf(series(archive)[0]);
    });
    // Rezolus passes over a value whose kind changes among live rows, and Cambium keeps it.
    const known = (all) => all.filter((each) => !/^\{"name":"(changes_kind|13)".*"Gauge"/.test(each));
    expect(found.map(known)).toEqual(series(file, range).map(contentOf).map(known));
  }
});

test.for(RECORDINGS)('%s comes back exactly from an archive', async ([, path], { scratch }) => {
  rezolus('import', path, scratch.path('run.dendro'));
  const [recording] = await exported(scratch, scratch.path('run.dendro'), 'rezolus');
  expect(python('same_recordings.py', path, recording)).toEqual({ values: true, fields: true, keys: true });
});
