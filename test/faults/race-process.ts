// Runs one job of a race. It says when it is ready, starts at a line of input, and prints how it ended.
// Argument: the job's name. Its files are in the working folder.

import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { sample } from '../../dist/index.js';
import { RIVALS } from './rivals.ts';

// A refused call loads the engine, so that the race is between the jobs themselves.
await sample({ output: '.' }).catch(() => undefined);
writeSync(1, 'ready\n');
await once(process.stdin, 'data');
const started = performance.now();
const ending = await RIVALS[process.argv[2]]().then(
  ({ rows }) => ({ rows }),
  ({ kind = 'internal', message }) => ({ kind, message }),
);
writeSync(1, `${JSON.stringify({ ...ending, milliseconds: performance.now() - started })}\n`);
