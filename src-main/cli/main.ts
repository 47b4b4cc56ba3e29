#!/usr/bin/env node
// A thread takes about as long to start as the commands do to load, so the two happen side by side.

import { isCall } from '../api/access.ts';
import { readers, writer } from '../api/threads.ts';
import { isOperation } from '../contract/operations.ts';

const [command = '', ...rest] = process.argv.slice(2);
if (isCall(command)) {
  const isChange = isOperation(command) && command !== 'export' && !rest.includes('--dry-run');
  (isChange ? writer : readers).warmUp(command);
}
await import('./program.ts');
