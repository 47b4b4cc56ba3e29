// Runs one operation, to be killed. It says when it starts, and how many milliseconds it took.
// Arguments: the folder, and the operation's name.

import { writeSync } from 'node:fs';
import { sample } from '../../dist/index.js';
import { runIn } from './operations.ts';

const [folder, name] = process.argv.slice(2);
// A refused call loads the engine, so that the kill falls within the work.
await sample({ output: folder }).catch(() => undefined);
writeSync(1, 'started\n');
const started = performance.now();
await runIn(folder, name);
writeSync(1, `${performance.now() - started}\n`);
