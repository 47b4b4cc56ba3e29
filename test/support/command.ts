// Runs a command in the test's own process, which saves starting Node and the engine's threads each time.

import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { vi } from 'vitest';
import { runCommand } from '../../src-main/cli/program.ts';

/** In the scratch folder, with `input` as its standard input. */
export async function piping(input, scratch, ...args) {
  const printed = { stdout: [], stderr: [] };
  const spies = Object.entries(printed).map(([name, chunks]) =>
    vi.spyOn(process[name], 'write').mockImplementation((chunk, written) => {
      chunks.push(Buffer.from(chunk));
      written?.();
      return true;
    }),
  );
  spies.push(vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([Buffer.from(input)])));
  const folder = process.cwd();
  process.chdir(scratch.folder);
  try {
    await runCommand(args);
    // `follow` prints in batches, the last of them after it has returned.
    await setImmediate();
    const [stdout, stderr] = Object.values(printed).map((chunks) => Buffer.concat(chunks).toString());
    return { status: process.exitCode ?? 0, stdout, stderr };
  } finally {
    process.chdir(folder);
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

export const cambium = (scratch, ...args) => piping('', scratch, ...args);
