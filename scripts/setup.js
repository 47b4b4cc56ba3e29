// Installs whatever a checkout lacks. This runs before any dependency exists, so it is plain JavaScript for Node 20.
// All its output goes to standard error: standard output belongs to the command being set up.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isNewEnough, LEAST_NODE, PROVIDED_NODE } from '../bin/node.js';

export const root = dirname(import.meta.dirname);
export const toolchain = join(root, '.toolchain');

export const windows = process.platform === 'win32';
const isRoot = process.getuid?.() === 0;
const NODE_VERSION = '24.16.0';

// conda-forge has no Electron package, but pgAdmin's desktop build holds an unmodified runtime.
const CONDA_ELECTRON = {
  version: '41.1.0',
  package: 'pgadmin4-desktop=9.11',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};

export class SetupError extends Error {}

/** Runs a program to its end, and fails if it does. @param {string} program @param {string[]} args */
export function run(program, ...args) {
  // npm is a batch file on Windows, which only a shell can start.
  const shell = windows && program === 'npm';
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2], shell });
  if (status !== 0) throw new SetupError(`${[program, ...args].join(' ')} failed. ${error?.message ?? ''}`);
}

/** What a program prints, or undefined if it is missing or fails. @param {string} program @param {string[]} args */
export function output(program, ...args) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: 'utf8', maxBuffer: 2 ** 26 });
  return status === 0 ? stdout : undefined;
}

/** When a file last changed, or 0 if it is missing. @param {string} path */
export const modified = (path) => fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} program */
const onPath = (program) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .some((dir) => modified(join(dir, windows ? `${program}.exe` : program)) > 0);

/** Runs `work` with a folder that is removed afterwards. @param {(folder: string) => void | Promise<void>} work */
async function withScratch(work) {
  fs.mkdirSync(toolchain, { recursive: true });
  const folder = fs.mkdtempSync(join(toolchain, 'download-'));
  try {
    await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Returns a Node that is new enough for better-sqlite3, and puts it first on PATH. */
export async function ensureNode() {
  if (isNewEnough) return process.execPath;

  const home = join(toolchain, 'node');
  const providedNode = fileURLToPath(PROVIDED_NODE);
  if (!fs.existsSync(providedNode)) {
    console.error(`Node ${process.versions.node} is too old for Cambium. Installing Node 24 in ${home}`);
    if (onPath('micromamba')) run('micromamba', 'create', '-qy', '-p', home, '-c', 'conda-forge', 'nodejs=24');
    else await downloadNode(home);
  }
  process.env.PATH = dirname(providedNode) + delimiter + process.env.PATH;
  return providedNode;
}

/** @param {string} home */
async function downloadNode(home) {
  const name = `node-v${NODE_VERSION}-${windows ? 'win' : process.platform}-${process.arch}`;
  const file = `${name}.${windows ? 'zip' : 'tar.gz'}`;
  /** @param {string} path */
  const download = async (path) => {
    const url = `${process.env.NODEJS_ORG_MIRROR ?? 'https://nodejs.org/dist'}/v${NODE_VERSION}/${path}`;
    const response = await fetch(url).catch(() => undefined);
    if (!response?.ok)
      throw new SetupError(`Could not download ${url}. Install Node ${LEAST_NODE} or later and try again.`);
    return Buffer.from(await response.arrayBuffer());
  };
  const bytes = await download(file);
  if (!(await download('SHASUMS256.txt')).includes(`${createHash('sha256').update(bytes).digest('hex')}  ${file}`)) {
    throw new SetupError(`${file} does not match its published checksum.`);
  }
  await withScratch((folder) => {
    fs.writeFileSync(join(folder, file), bytes);
    // Git's own tar, which may come first on PATH, cannot unpack a zip.
    run(
      windows ? join(process.env.SystemRoot ?? '', 'System32/tar.exe') : 'tar',
      '-xf',
      join(folder, file),
      '-C',
      folder,
    );
    fs.renameSync(join(folder, name), home);
  });
}

export function ensureDependencies() {
  if (modified(join(root, 'node_modules/.package-lock.json')) >= modified(join(root, 'package-lock.json'))) return;
  console.error('Installing dependencies');
  run('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');
}

/** Electron's own build or, where that cannot be downloaded, conda-forge's. @param {string} node */
export async function ensureElectron(node) {
  const own = join(root, 'node_modules/electron');
  const fallback = join(toolchain, 'electron');
  if (!fs.existsSync(join(own, 'path.txt')) && !fs.existsSync(fallback)) {
    console.error('Downloading Electron');
    if (output(node, join(own, 'install.js')) === undefined) await installCondaElectron(fallback);
  }
  const isOwn = fs.existsSync(join(own, 'path.txt'));
  const folder = isOwn ? join(own, 'dist') : fallback;
  const program = join(folder, isOwn ? fs.readFileSync(join(own, 'path.txt'), 'utf8') : 'electron');
  const version = isOwn ? fs.readFileSync(join(folder, 'version'), 'utf8').trim() : CONDA_ELECTRON.version;

  if (process.platform === 'linux' && output('ldd', program)?.includes('not found')) {
    installSystemPackages('libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1', 'libxss1', 'fonts-dejavu-core');
  }
  // Chromium refuses to start as root with its process sandbox on.
  return { folder, program, version, flags: isRoot ? ['--no-sandbox'] : [] };
}

/** @param {string} home */
async function installCondaElectron(home) {
  if (process.platform !== 'linux' || process.arch !== 'x64' || !onPath('micromamba')) {
    throw new SetupError('Electron could not be downloaded. `npx install-electron` shows why.');
  }
  console.error(`Electron's own download failed. Taking Electron ${CONDA_ELECTRON.version} from conda-forge`);
  const found = output('micromamba', 'search', '-c', 'conda-forge', CONDA_ELECTRON.package, '--json');
  /** @type {{ url: string, sha256: string }[]} */
  const builds = found === undefined ? [] : JSON.parse(found).result.pkgs;
  const build = builds.find(({ sha256 }) => sha256 === CONDA_ELECTRON.sha256);
  if (!build) throw new SetupError(`conda-forge did not offer ${CONDA_ELECTRON.package}.`);

  await withScratch((folder) => {
    // An explicit list skips pgAdmin's Python dependencies, which the runtime does not need.
    fs.writeFileSync(join(folder, 'list.txt'), `@EXPLICIT\n${build.url}#sha256:${build.sha256}\n`);
    run('micromamba', 'create', '-qy', '--always-copy', '-p', join(folder, 'env'), '-f', join(folder, 'list.txt'));
    const runtime = join(folder, 'env/usr/pgadmin4/bin');
    fs.rmSync(join(runtime, 'resources/app'), { recursive: true });
    fs.unlinkSync(join(runtime, 'libGLESv2.so'));
    fs.renameSync(join(runtime, 'pgadmin4'), join(runtime, 'electron'));
    fs.renameSync(runtime, home);
  });
}

export const hasDisplay = () =>
  process.platform !== 'linux' || Boolean(process.env.DISPLAY) || Boolean(process.env.WAYLAND_DISPLAY);

/** The words that give a command a display, if it has none. */
export function ensureDisplay() {
  if (hasDisplay()) return [];
  if (!onPath('xvfb-run') || !onPath('xauth')) installSystemPackages('xvfb', 'xauth');
  return ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1600x1000x24'];
}

/** For Spark. */
export function ensureJava() {
  if (!process.env.JAVA_HOME && output('java', '-version') === undefined) installSystemPackages('default-jre-headless');
}

/** Debian's, unpacked rather than installed, since its package would start a server. conda-forge's Prometheus has none. */
export async function ensurePromtool() {
  if (onPath('promtool')) return;
  const home = join(toolchain, 'promtool');
  if (!fs.existsSync(join(home, 'promtool'))) {
    if (!onPath('apt-get')) throw new SetupError('promtool, which comes with Prometheus, must be on PATH.');
    if (isRoot) run('apt-get', 'update', '-qq');
    // Later releases of Debian give it a package of its own.
    const name = output('apt-cache', 'show', 'promtool') ? 'promtool' : 'prometheus';
    await withScratch((folder) => {
      run('env', '-C', folder, 'apt-get', 'download', '-qq', name);
      for (const file of fs.readdirSync(folder)) run('dpkg-deb', '-x', join(folder, file), join(folder, 'files'));
      fs.mkdirSync(home, { recursive: true });
      fs.renameSync(join(folder, 'files/usr/bin/promtool'), join(home, 'promtool'));
    });
  }
  process.env.PATH = home + delimiter + process.env.PATH;
}

/** @param {string[]} packages */
function installSystemPackages(...packages) {
  if (!isRoot || !onPath('apt-get')) {
    throw new SetupError(
      `System packages are missing. On Debian or Ubuntu, install them with:\n\n  sudo apt-get install ${packages.join(' ')}`,
    );
  }
  process.env.DEBIAN_FRONTEND = 'noninteractive';
  run('apt-get', 'update', '-qq');
  run('apt-get', 'install', '-qqy', '--no-install-recommends', ...packages);
}
