// Every npm script: sets up what the task needs, builds if the source changed, then runs the task.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as setup from './setup.js';

const { root, toolchain, windows, SetupError } = setup;
const [taskName = '', ...args] = process.argv.slice(2);

// npm runs scripts in the project's folder, but paths in arguments are relative to where the user typed them.
const userFolder = process.env.INIT_CWD ?? process.cwd();
let node = process.execPath;

const TOOLS = {
  builder: 'electron-builder/cli.js',
  depcruise: 'dependency-cruiser/bin/dependency-cruiser.mjs',
  eslint: 'eslint/bin/eslint.js',
  oxlint: 'oxlint/bin/oxlint',
  playwright: '@playwright/test/cli.js',
  prettier: 'prettier/bin/prettier.cjs',
  svelteCheck: 'svelte-check/bin/svelte-check',
  tsc: 'typescript/bin/tsc',
  vite: 'vite/bin/vite.js',
  vitest: 'vitest/vitest.mjs',
};

/** @param {keyof typeof TOOLS} name */
const tool = (name) => join(root, 'node_modules', TOOLS[name]);

/** Hands the terminal to a command, and exits with its status if it fails. @param {string[]} command */
async function exec([program = '', ...rest], cwd = root) {
  const child = spawn(program, rest, { cwd, stdio: 'inherit' });
  /** The child decides what an interrupt means, and may need time to clean up. On Windows the console tells it. @param {NodeJS.Signals} signal */
  const forward = (signal) => windows || child.kill(signal);
  // Another command that runs beside this one may fail first.
  const stop = () => child.kill();
  process.on('SIGINT', forward).on('SIGTERM', forward).on('exit', stop);
  const [status] = await once(child, 'exit');
  process.off('SIGINT', forward).off('SIGTERM', forward).off('exit', stop);
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs `build` if anything in `folders` is newer than the start of its last run. @param {string} name @param {string[]} folders @param {() => void} build */
function whenStale(name, folders, build) {
  const stamp = join(root, 'dist', `.${name}-built`);
  const sources = folders.flatMap((folder) =>
    ['.', ...fs.readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })].map((file) =>
      join(folder, file),
    ),
  );
  const built = setup.modified(stamp);
  if ([...sources, 'package-lock.json', 'vite.config.ts'].every((file) => setup.modified(join(root, file)) < built))
    return;
  const started = new Date();
  build();
  fs.writeFileSync(stamp, '');
  fs.utimesSync(stamp, started, started);
}

function buildEngine() {
  whenStale('engine', ['src-main'], () => {
    // Both ends of a pipe may build at once, so neither writes where the other may be running.
    const fresh = join(toolchain, `dist-${process.pid}`);
    setup.run(node, tool('vite'), 'build', '--logLevel=warn', '--mode=engine', '--outDir', fresh);
    setup.run(node, tool('tsc'), '-p', 'src-main', '--noCheck', '--emitDeclarationOnly', '--outDir', fresh);
    fs.rmSync(join(root, 'dist'), { recursive: true, force: true });
    fs.renameSync(fresh, join(root, 'dist'));
  });
}

function buildApp() {
  buildEngine();
  whenStale('window', ['src-renderer', 'assets'], () => {
    setup.run(node, tool('vite'), 'build', '--logLevel=warn');
    setup.run(node, tool('vite'), 'build', '--logLevel=warn', '--mode=preload');
  });
}

/** Returns the words that give a command a display, if it has none. */
async function prepareWindow() {
  buildApp();
  process.env.CAMBIUM_ELECTRON = (await setup.ensureElectron(node)).program;
  return setup.ensureDisplay();
}

/** Runs a Node program that drives the real window. @param {string[]} command */
async function withWindow(...command) {
  await exec([...(await prepareWindow()), node, ...command]);
}

/** @param {string[]} flags */
async function runBuilder(...flags) {
  buildApp();
  const { folder, version } = await setup.ensureElectron(node);
  await exec([node, tool('builder'), `-c.electronDist=${folder}`, `-c.electronVersion=${version}`, ...flags]);
}

function ensureOracles() {
  if (process.env.CAMBIUM_ORACLE) return;
  const target = join(toolchain, 'oracle');
  setup.run('cargo', 'build', '--release', '--manifest-path=test/oracle/Cargo.toml', `--target-dir=${target}`);
  process.env.CAMBIUM_ORACLE = join(target, 'release');
}

/** dendro 0.2.1's publisher and subscriber. */
function ensureReplica() {
  const target = join(toolchain, 'replica');
  setup.run('cargo', 'build', '--quiet', '--manifest-path=test/oracle/replica/Cargo.toml', `--target-dir=${target}`);
}

/** @param {string[]} packages */
function ensurePython(...packages) {
  const home = join(toolchain, 'python');
  const python = join(home, windows ? 'Scripts/python.exe' : 'bin/python');
  if (!fs.existsSync(python)) setup.run(windows ? 'python' : 'python3', '-m', 'venv', home);
  setup.run(python, '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', ...packages);
  process.env.CAMBIUM_PYTHON = python;
}

/** The programs that read datasets and receipts, and the two releases that write timeseries tables. */
function ensurePeers() {
  ensurePython('pandas', 'pyarrow', 'polars', 'duckdb', 'pyspark', 'datumesh==0.4.1', 'timeseries-table-format==0.9.0');
  const older = join(toolchain, 'timeseries-format-6');
  if (!fs.existsSync(older)) ensurePython('--no-deps', `--target=${older}`, 'timeseries-table-format==0.4.0');
  setup.ensureJava();
}

/** @type {Record<string, () => void | Promise<void>>} */
const tasks = {
  build: buildApp,
  prepare: buildEngine,

  async start() {
    buildApp();
    const { program, flags } = await setup.ensureElectron(node);
    await exec([program, ...flags, root, ...args], userFolder);
  },

  async cambium() {
    buildEngine();
    await exec([node, join(root, 'dist/cli/main.js'), ...args], userFolder);
  },

  format: () => exec([node, tool('prettier'), '--write', '--log-level=warn', '.']),

  async test() {
    await prepareWindow();
    const checkThenDrive = async () => {
      await exec([node, tool('prettier'), '--check', '--cache', '.']);
      await exec([node, tool('tsc'), '-p', 'src-main', '--noEmit']);
      await exec([node, tool('tsc'), '-p', 'scripts']);
      await exec([node, tool('svelteCheck'), '--workspace=src-renderer', '--fail-on-warnings']);
      await exec([node, tool('depcruise'), 'src-main', 'src-renderer']);
      await exec([node, tool('oxlint')]);
      await exec([node, tool('eslint'), '--max-warnings=0', 'src-renderer/**/*.svelte']);
      await withWindow(tool('playwright'), 'test', '--project=window');
    };
    await Promise.all([checkThenDrive(), exec([node, tool('vitest'), 'run', '--project=unit', '--project=faults'])]);
  },

  async 'test:interop'() {
    ensureOracles();
    ensureReplica();
    ensurePeers();
    await setup.ensurePromtool();
    buildEngine();
    await exec([node, tool('vitest'), 'run', '--project=interop']);
    await withWindow(tool('playwright'), 'test', '--project=interop');
  },

  async 'test:faults'() {
    ensureOracles();
    buildEngine();
    process.env.CAMBIUM_FAULTS = 'full';
    await exec([node, tool('vitest'), 'run', '--project=faults', ...args]);
  },

  async 'test:release'() {
    await runBuilder('--dir');
    await withWindow(tool('playwright'), 'test', '--project=release', ...args);
  },

  package: () => runBuilder('--dir', ...args),
  installers: () => runBuilder(...args),

  async bench() {
    ensureOracles();
    ensurePython('pandas', 'pyarrow');
    await withWindow('test/bench/run.ts', ...args);
  },

  screenshots: () => withWindow('test/window/screenshots.ts'),
};

try {
  const task = tasks[taskName];
  if (!task) throw new SetupError(`Unknown task "${taskName}". The tasks are ${Object.keys(tasks).join(', ')}.`);
  if (taskName === 'start' && !setup.hasDisplay()) {
    throw new SetupError(
      'There is no display to open a window on. The command line does the same jobs:\n\n' +
        '  npm run -s cambium -- sample -o sample.dendro\n' +
        '  npm run -s cambium -- info sample.dendro\n' +
        '  npm run -s cambium -- --help',
    );
  }
  node = await setup.ensureNode();
  // npm prepares a package in the middle of its own install, before it has recorded that.
  if (taskName !== 'prepare' || !fs.existsSync(tool('vite'))) setup.ensureDependencies();
  await task();
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
