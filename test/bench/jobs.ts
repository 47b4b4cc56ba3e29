// Each job, by Cambium's command and by upstream's in turn.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { JSON_START, Scratch, SECOND } from '../support/files.ts';
import { CAMBIUM } from '../support/cli.ts';
import { execute } from '../support/sql.ts';
import { dendro, digests, oracle, python, series } from '../interop/oracles.ts';
import { drawRatios } from './chart.ts';
import { measureNode, medians, printHeading, printRow, timed } from './measure.ts';
import { copyWorkload, WORKLOADS } from './workloads.ts';

const at = (seconds) => JSON_START + BigInt(seconds) * SECOND;
const streamsIn = (file) => digests(file).map(({ streams }) => streams);

/** Each `check` gets the two results' paths and what the two commands printed. */
const sameRows = (ours, theirs) => assert.deepEqual(streamsIn(ours), streamsIn(theirs));
const sameSeries = (ours, theirs) => assert.deepEqual(series(ours), series(theirs));
const sameFiles = (ours, theirs) => assert.deepEqual(python('../bench/same_exports.py', ours, theirs), []);

/** `result` is the file or folder that the job makes or changes. `copied` is the share of its inputs that a copying job writes. */
const JOBS = [
  {
    title: '`info`',
    inputs: ['many'],
    ours: 'info many --json',
    theirs: 'describe many',
    check(_ours, _theirs, printed) {
      const [ours, theirs] = printed.map((text) => JSON.parse(text).sources[0].streams);
      assert.deepEqual(
        ours.map(({ name, segments, sealedRows }) => [name, segments, sealedRows]),
        Object.entries(theirs).map(([name, { segments, sealed }]) => [name, segments, sealed]),
      );
    },
  },
  {
    title: '`combine`',
    inputs: ['big', 'many'],
    ours: 'combine big many -o out',
    theirs: 'copy out big many',
    result: 'out',
    copied: 1,
    check: sameRows,
  },
  {
    title: '`trim`, the middle half',
    inputs: ['big'],
    ours: `trim big -o out --from ${at(250_500)} --to ${at(750_500)}`,
    theirs: `copy out big --from ${at(250_500)} --to ${at(750_500) - 1n}`,
    result: 'out',
    copied: 0.5,
    // Upstream keeps whole segments, so it has more.
    check: (ours) =>
      assert.deepEqual(
        streamsIn(ours)[0].map(({ decoded }) => decoded),
        Array(4).fill(500_000),
      ),
  },
  ...['big', 'wide', 'many'].map((name) => ({
    title: '`export`',
    inputs: [name],
    ours: `export ${name} -o out`,
    theirs: `export ${name} out`,
    result: 'out',
    copied: name === 'many' ? undefined : 1,
    check: sameFiles,
  })),
  {
    title: '`export --smallest`',
    inputs: ['big'],
    ours: 'export big -o out --smallest',
    theirs: 'export big out',
    result: 'out',
    check: sameFiles,
  },
  {
    title: '`compact`',
    inputs: ['many'],
    ours: 'compact many --rows 10000 --yes',
    theirs: 'compact many --rows 10000',
    result: 'many',
    check: sameRows,
  },
  {
    title: '`compact`, four into one',
    inputs: ['wide'],
    ours: 'compact wide --rows 964 --size 20MB',
    theirs: 'compact wide --rows 964',
    result: 'wide',
    check: sameSeries,
  },
  { title: '`seal`', inputs: ['tail'], ours: 'seal tail', theirs: 'seal tail', result: 'tail', check: sameRows },
  {
    title: '`evict` of half',
    inputs: ['big'],
    ours: `evict big --before ${at(500_000)} --yes`,
    theirs: `evict big --before ${at(500_000)}`,
    result: 'big',
    check: sameRows,
  },
].filter(({ inputs }) => inputs.every((name) => WORKLOADS.includes(name)));

function megabytesAt(path) {
  const files = statSync(path).isFile()
    ? [path]
    : readdirSync(path, { recursive: true }).map((name) => `${path}/${name}`);
  return files.reduce((total, file) => total + statSync(file).size, 0) / 1e6;
}

export async function compareJobs() {
  printHeading(
    'Job',
    'Workload',
    'Seconds',
    'dendro',
    'Times as fast',
    'Times `cat` and `sync`',
    'Memory, MB',
    'Output, MB',
    "dendro's",
  );
  const ratios = [];
  for (const { title, inputs, ours, theirs, result, copied, check } of JOBS) {
    const [seconds, memory, upstream, plain, size, theirSize] = await medians((scratch, run) => {
      const other = new Scratch();
      for (const name of inputs) copyWorkload(scratch, name);
      const bytes = Math.round(
        inputs.reduce((total, name) => total + statSync(scratch.path(name)).size, 0) * (copied ?? 0),
      );
      const cat = timed(scratch, ['sh', '-c', `cat ${inputs.join(' ')} | head -c ${bytes} > plain && sync plain`]);
      const [own, peak, printed] = measureNode(scratch, CAMBIUM[1], ...ours.split(' '));
      for (const name of inputs) copyWorkload(other, name);
      const baseline = timed(other, [oracle('dendro'), ...theirs.split(' ')]);
      const paths = [scratch, other].map((folder) => folder.path(result ?? inputs[0]));
      const sizes = paths.map(megabytesAt);
      if (run === 0) check(...paths, [printed, baseline.stdout]);
      other.remove();
      return [own, peak, baseline.seconds, cat.seconds, ...sizes];
    });
    const sizes = [size, theirSize].map((each) => (result ? each.toFixed(0) : ''));
    printRow(
      title,
      inputs.map((name) => `\`${name}\``).join(', '),
      seconds.toFixed(1),
      upstream.toFixed(1),
      (upstream / seconds).toFixed(1),
      copied ? (seconds / plain).toFixed(1) : '',
      memory.toFixed(0),
      ...sizes,
    );
    ratios.push([`${title}: ${inputs.join(', ')}`, upstream / seconds]);
  }
  drawRatios(ratios);
}

/** Each run is the mean of ten, after one that fills the cache of compiled code. */
export async function measureStarting() {
  const commands = {
    'Node, with an empty program': [process.execPath, 'empty.mjs'],
    '`cambium --version`': [...CAMBIUM, '--version'],
    '`cambium info` of a small archive': [...CAMBIUM, 'info', 'small'],
  };
  const figures = await medians((scratch) => {
    scratch.fixture('json-v4', 'small');
    writeFileSync(scratch.path('empty.mjs'), '');
    return Object.values(commands).map((command) => {
      const [, ...seconds] = Array.from({ length: 11 }, () => timed(scratch, command).seconds);
      return seconds.reduce((total, each) => total + each) * 100;
    });
  });
  printHeading('Starting', 'Milliseconds', 'Times Node');
  Object.keys(commands).forEach((name, place) =>
    printRow(name, figures[place].toFixed(0), (figures[place] / figures[0]).toFixed(1)),
  );
}

const SCALED = [
  'info many',
  'combine big -o out',
  'export big -o out',
  'export many -o out',
  'compact many --yes',
  'seal tail',
];

export async function measureScaling() {
  printHeading('Command', 'Times the time of a tenth', 'Times the memory');
  for (const command of SCALED) {
    const [, name] = command.split(' ');
    const measure = (workload) =>
      medians((scratch) => {
        copyWorkload(scratch, workload, name);
        return measureNode(scratch, CAMBIUM[1], ...command.split(' ')).slice(0, 2);
      });
    const [tenth, whole] = [await measure(`${name}-tenth`), await measure(name)];
    printRow(`\`${command}\``, ...whole.map((figure, index) => (figure / tenth[index]).toFixed(1)));
  }
}

/** One run each, past the sizes at which 32 bits and WebAssembly's memory end. */
export function measureLarge() {
  const scratch = new Scratch();
  const copies = Array.from({ length: 14 }, (_, index) => `big${index}`);
  for (const copy of copies) execute(copyWorkload(scratch, 'big', copy), `UPDATE sources SET uuid = '${randomUUID()}'`);
  const commands = [`combine ${copies.join(' ')} -o huge`, 'export huge -o out', 'verify huge --deep'];
  if (WORKLOADS.includes('wide')) {
    copyWorkload(scratch, 'wider');
    commands.push('export wider -o copied', 'export wider -o encoded --smallest');
  }
  printHeading('Command', 'Seconds', 'Memory, MB');
  for (const command of commands) {
    const figures = measureNode(scratch, CAMBIUM[1], ...command.split(' ')).slice(0, 2);
    printRow(`\`${command.replace(/big0.*big13/, 'big…')}\``, ...figures.map((figure) => figure.toFixed(0)));
  }
  scratch.remove();
}

/** What merging 400 segments into one buys upstream's reader, by its own clock. */
export async function measureCompaction() {
  const figures = await medians((scratch) => {
    const file = scratch.path('archive');
    dendro(
      'generate',
      file,
      '--streams',
      1,
      '--rows',
      12_000,
      '--segment-rows',
      30,
      '--commit-rows',
      30,
      '--caller-every',
      0,
    );
    const read = () => [dendro('export', file, scratch.path('out')).seconds * 1000, megabytesAt(file) * 1000];
    const before = read();
    timed(scratch, [...CAMBIUM, 'compact', file, '--yes']);
    return [...before, ...read()];
  });
  printHeading('12,000 rows in', 'Read and exported by dendro, ms', 'File, kB');
  printRow('400 segments', ...figures.slice(0, 2).map((figure) => figure.toFixed(0)));
  printRow('One', ...figures.slice(2).map((figure) => figure.toFixed(0)));
}
