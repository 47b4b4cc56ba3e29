// For a Node that is too old for the command, and for a copy that is not built.

import { spawn } from 'child_process';
import { existsSync } from 'fs';
import { fileURLToPath } from 'url';
import { LEAST_NODE, PROVIDED_NODE } from './node.js';

const NOT_BUILT = 'This copy is not built. Run "npm run build" in its folder.';

/** @param {string} message */
function fail(message) {
  console.error(`cambium: ${message}`);
  process.exitCode = 1;
}

/**
 * @param {URL} command
 * @param {unknown} error Why it did not load.
 */
export function explain(command, error) {
  if (existsSync(command)) throw error;
  fail(NOT_BUILT);
}

/** @param {URL} command */
export function startElsewhere(command) {
  const node = fileURLToPath(PROVIDED_NODE);
  if (!existsSync(command)) {
    fail(NOT_BUILT);
  } else if (existsSync(node)) {
    const child = spawn(node, [fileURLToPath(command), ...process.argv.slice(2)], { stdio: 'inherit' });
    // The command decides what an interrupt means, and may need time to clean up. On Windows the console tells it.
    for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']))
      process.on(signal, () => process.platform === 'win32' || child.kill(signal));
    child.on('error', (error) => fail(`${node} could not be started: ${error.message}`));
    child.on('exit', (status) => process.exit(status ?? 1));
  } else {
    fail(
      `This is Node ${process.versions.node}, and Cambium needs ${LEAST_NODE} or later. Install Node 24 from ` +
        'https://nodejs.org/en/download, or with "nvm install 24" or "conda install -c conda-forge nodejs=24". Then run this again.',
    );
  }
}
