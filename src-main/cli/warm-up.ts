// A thread takes about as long to start as the commands do to load, so the two happen side by side.

import { type Module, OPERATION_MODULES } from '../api/handlers.ts';
import { readers, writer } from '../api/threads.ts';

const ANSWERED_BY = new Map<string, Module>([
  ['metrics', 'metrics'],
  ['query', 'metrics'],
  ['compare', 'metrics'],
  ['rows', 'tables'],
  ['sql', 'tables'],
  ['coverage', 'tables'],
  ['verify', 'checks'],
  ['consumers', 'following'],
  ['notes', 'provenance'],
]);

const [command = '', ...rest] = process.argv.slice(2);
const isOperation = Object.hasOwn(OPERATION_MODULES, command);
const module = isOperation ? (command as Module) : ANSWERED_BY.get(command);
if (module) (isOperation && command !== 'export' && !rest.includes('--dry-run') ? writer : readers).warmUp(module);
