#!/usr/bin/env node
// Starts the command on a Node that is new enough. It must itself run on old ones, so it uses only what Node 14 has.

import { spawn } from 'child_process';
import { existsSync } from 'fs';
import { fileURLToPath } from 'url';
import { isNewEnough, LEAST_NODE, providedNode } from './node.js';

const command = new URL('../dist/cli/main.js', import.meta.url);

/** @param {string} message */
function fail(message) {
  console.error(`cambium: ${message}`);
  process.exitCode = 1;
}

if (!existsSync(command)) {
  fail('This copy is not built. Run "npm run build" in its folder.');
} else if (isNewEnough) {
  import(command.href);
} else if (existsSync(providedNode)) {
  const child = spawn(providedNode, [fileURLToPath(command), ...process.argv.slice(2)], { stdio: 'inherit' });
  // The command decides what an interrupt means, and may need time to clean up. On Windows the console tells it.
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK']))
    process.on(signal, () => process.platform === 'win32' || child.kill(signal));
  child.on('error', (error) => fail(`${providedNode} could not be started: ${error.message}`));
  child.on('exit', (status) => process.exit(status ?? 1));
} else {
  fail(
    `This is Node ${process.versions.node}, and Cambium needs ${LEAST_NODE} or later. Install Node 24 from ` +
      'https://nodejs.org/en/download, or with "nvm install 24" or "conda install -c conda-forge nodejs=24". Then run this again.',
  );
}
