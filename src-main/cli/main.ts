#!/usr/bin/env node
// Loads as little as the command needs, and as fast as it can.

import { VERSION } from '../common/version.ts';

if (process.argv.slice(2).join() === '--version') process.stdout.write(`${VERSION}\n`);
else {
  await import('./compile-cache.ts');
  await import('./warm-up.ts');
  await import('./process.ts');
}
