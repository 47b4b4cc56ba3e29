// Makes a Linux process, and each of its threads, look to Cambium like another system. Load it with `--import`, and name the
// system in CAMBIUM_TEST_SYSTEM. Files and locks are real: only Node's calls follow the other system's documented rules.

import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { sep } from 'node:path';

const system = process.env.CAMBIUM_TEST_SYSTEM;
const real = { ...fs, spawnSync: childProcess.spawnSync };
const failure = (code, path) => Object.assign(new Error(`${code}: refused, '${path}'`), { code });

/** Each lock's kind. Closing a real descriptor of a locked file would drop this process's, so none is opened. */
function locksOn(path) {
  const ino = real.statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
  const lines = real.readFileSync('/proc/locks', 'latin1').split('\n');
  return lines.filter((line) => line.includes(`:${ino} `)).map((line) => line.split(/\s+/)[1]);
}
const standIn = () => real.openSync('/dev/null', 'r');

function ownFiles() {
  return real.readdirSync('/proc/self/fd').flatMap((descriptor) => {
    try {
      return real.readlinkSync(`/proc/self/fd/${descriptor}`);
    } catch {
      return [];
    }
  });
}

/** Another program's SQLite shows by its lock on the main file. */
function isOpen(path) {
  if (!real.existsSync(path)) return false;
  const whole = real.realpathSync(path);
  const isOwn = ownFiles().some((file) => file === whole || file.startsWith(whole + sep));
  return isOwn || locksOn(whole.replace(/-(wal|shm)$/, '')).length > 0;
}

if (system !== 'linux-without-flock')
  fs.readFileSync = (path, ...rest) => {
    if (path === '/proc/locks') throw failure('ENOENT', path);
    return real.readFileSync(path, ...rest);
  };
childProcess.spawnSync = (program, ...rest) => real.spawnSync(program === 'flock' ? 'no-flock' : program, ...rest);

if (system === 'darwin') {
  const O_EXLOCK = 0x20;
  os.platform = () => system;
  fs.openSync = (path, flags, mode) => {
    if (typeof flags !== 'number' || !(flags & O_EXLOCK)) return real.openSync(path, flags, mode);
    real.accessSync(path, fs.constants.R_OK);
    if (locksOn(path).length > 0) throw failure('EAGAIN', path);
    return standIn();
  };
}

if (system === 'win32') {
  const NO_SHARING = 0x10000000;
  os.platform = () => system;
  fs.accessSync = (path) => real.accessSync(path);
  fs.openSync = (path, flags, mode) => {
    if (typeof flags !== 'number') return real.openSync(path, flags, mode);
    real.accessSync(path, flags & fs.constants.O_WRONLY ? fs.constants.W_OK : fs.constants.R_OK);
    if (flags & NO_SHARING ? isOpen(path) : locksOn(path).includes('FLOCK')) throw failure('EBUSY', path);
    return standIn();
  };
  fs.renameSync = (from, to) => {
    if (isOpen(from)) throw failure('EBUSY', from);
    if (isOpen(to) || real.statSync(to, { throwIfNoEntry: false })?.isDirectory()) throw failure('EPERM', to);
    real.renameSync(from, to);
  };
  fs.rmSync = (path, options) => {
    if (isOpen(path)) throw failure('EPERM', path);
    real.rmSync(path, options);
  };
}

syncBuiltinESMExports();
