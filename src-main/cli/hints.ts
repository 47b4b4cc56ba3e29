// Spells the engine's hints as flags and commands.

import { type Hint, insertHints } from '../common/hints.ts';
import { COMMON_FLAGS, flagsOf } from '../contract/flags.ts';
import { isOperation, OPERATIONS } from '../contract/operations.ts';

const dashed = (name: string): string => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

function flagFor(field: string, command: string): string {
  const declared = isOperation(command) ? flagsOf(OPERATIONS[command].request) : [];
  const common = Object.entries(COMMON_FLAGS).find(([name]) => name === field)?.[1][0];
  return declared.find((flag) => flag.field === field)?.name ?? common?.split(' ')[0] ?? `--${dashed(field)}`;
}

/** `command` is the one that is running. */
export const withFlags = (text: string, hints: readonly Hint[] | undefined, command = process.argv[2] ?? ''): string =>
  insertHints(text, hints, ({ operation, field, value }) => {
    const words = [operation && `cambium ${dashed(operation)}`, field && flagFor(field, operation ?? command), value];
    return ` (${words.filter(Boolean).join(' ')})`;
  });
