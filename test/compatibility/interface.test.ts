// What programs are written against. A line of these snapshots may be added, and never changed or removed.

import { join } from 'node:path';
import ts from 'typescript';
import { requests } from '../../src-main/contract/calls.ts';
import { CAMBIUM, commandNames, cambium, runProgram } from '../support/cli.ts';
import { ROOT } from '../support/files.ts';
import { expect, test } from '../support/unit.ts';

const linesOf = (lines) => `${[...new Set(lines)].sort().join('\n')}\n`;

test("the library's exports and their members, and the fields of every call", async () => {
  const entry = join(ROOT, 'dist/index.d.ts');
  const program = ts.createProgram([entry], { module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const exports = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .flatMap((symbol) => {
      const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      const members =
        target.flags & ts.SymbolFlags.Class ? checker.getDeclaredTypeOfSymbol(target).getProperties() : [];
      return [
        symbol.name,
        ...members.filter(({ name }) => /^[a-z]/.test(name)).map(({ name }) => `${symbol.name}.${name}`),
      ];
    });
  await expect(linesOf(exports)).toMatchFileSnapshot('exports.txt');
  const fields = Object.entries(requests).flatMap(([name, { shape }]) => [
    name,
    ...Object.keys(shape).map((field) => `${name} ${field}`),
  ]);
  await expect(linesOf(fields)).toMatchFileSnapshot('calls.txt');
});

test("each command's flags, which its example uses rightly", async ({ scratch }) => {
  const flags = commandNames().flatMap((name) => {
    const { stdout } = cambium(scratch, name, '--help');
    const own = [...stdout.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)/gm)].flatMap(([, short, long]) =>
      [short ?? [], long].flat(),
    );
    const [, example] = new RegExp(`Example:\\n {2}cambium ${name} ([^|]+)`).exec(stdout);
    expect(own).toEqual(expect.arrayContaining(example.match(/(?<=^| )--?[a-z][\w-]*/g) ?? []));
    return own.map((flag) => `${name} ${flag}`);
  });
  await expect(linesOf(flags)).toMatchFileSnapshot('flags.txt');
});

const RUNS = [
  'sample -o sample',
  'info a',
  'rows a --stream sensor/00 --limit 1',
  'sql a VALUES(1)',
  'coverage a --bucket 10s',
  'caller a',
  'caller a notes',
  'documents a put kind name body.json',
  'documents a',
  'documents a history kind name',
  'verify a',
  'copy a -o copy',
  'recover copy',
  'seal a --dry-run',
  'seal a',
  'trim a -o part --from start+10s',
  'combine a part -o both',
  'evict a --before start+40s --cold cold --dry-run',
  'evict a --before start+40s --cold cold',
  'restore a --cold cold',
  'compact a',
  'edit a --source web-01 --label arm=a',
  'drop a --stream sensor/01 --yes',
  'export a -o out',
  'import table.csv -o table',
  'record log --stream s',
  'sign a',
  'annotate a --text warm-up',
  'notes a',
  'check-signature a',
  'keys',
  'consumers a',
];

/** A line for each member, with its type. The keys of these are the user's. */
function shapeOf(value, path) {
  if (value === null) return [path];
  if (typeof value !== 'object' || /\.(labels|metadata|parameters)$/.test(path)) return [`${path}: ${typeof value}`];
  const members = Array.isArray(value)
    ? value.map((item) => ['[]', item])
    : Object.entries(value).map(([key, item]) => [`.${key}`, item]);
  return [path, ...members.flatMap(([key, item]) => shapeOf(item, path + key))];
}

test("the commands' JSON", { timeout: 240_000 }, async ({ scratch }) => {
  scratch.fixture('json-v5', 'a');
  scratch.write('body.json', '{}');
  scratch.write('table.csv', 'time,n\n2026-01-01T00:00:00,1\n');
  const env = { ...process.env, CAMBIUM_HOME: scratch.path('home') };
  const run = (line, input = '{"n":1}\n') => {
    const { status, stdout, stderr } = runProgram([...CAMBIUM, ...line.split(' ')], {
      cwd: scratch.folder,
      env,
      input,
    });
    expect([line, status, stderr]).toEqual([line, 0, '']);
    return shapeOf(JSON.parse(stdout), `${line.split(' ')[0]}${line.includes('--dry-run') ? ' --dry-run' : ''} `);
  };
  const frames = runProgram([...CAMBIUM, 'publish', scratch.path('a')], { encoding: 'buffer' }).stdout;
  const lines = [
    ...run('follow a --as c --start end --limit 1 --stream sensor/00 --column n'),
    ...run('subscribe replica --json', frames),
  ];
  for (const line of RUNS) lines.push(...run(`${line} --json`));
  // Only Linux can tell whether an archive is in use.
  await expect(linesOf(lines.map((line) => line.replace(/inUse.*/, 'inUse')))).toMatchFileSnapshot('json.txt');
});
