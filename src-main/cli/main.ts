#!/usr/bin/env node
// Loads as little as the command needs, and as fast as it can.

import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { cacheFolder } from '../archive/user-folders.ts';
import { VERSION } from '../common/version.ts';

if (process.argv.slice(2).join() === '--version') console.log(VERSION);
else {
  // Threads find it in the environment. Node does without it if the folder cannot be written.
  enableCompileCache((process.env.NODE_COMPILE_CACHE ??= join(cacheFolder, 'code')));
  await import('./warm-up.ts');
  await import('./process.ts');
}
