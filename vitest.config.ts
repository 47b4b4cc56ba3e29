import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { lezer } from '@lezer/generator/rollup';
import { defineConfig } from 'vitest/config';

const env = { CAMBIUM_HOME: join(import.meta.dirname, '.toolchain/test-home') };

// Tests import the source, but its threads run the build, which starts several times as fast.
const builtThreads = {
  name: 'built-threads',
  resolveId: (id) =>
    id.endsWith('/thread-files.ts') ? join(import.meta.dirname, 'test/support/built-threads.ts') : null,
  enforce: 'pre',
};

// Files share a process, and so its threads. The limits only catch a hang: speed is the benchmarks' business.
const project = (name, testTimeout, files) => ({
  plugins: [builtThreads, lezer()],
  test: { name, isolate: false, testTimeout, hookTimeout: testTimeout, env, ...files },
});

export default defineConfig({
  test: {
    // Much of a test's time is waiting for a disk or a process.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      project('unit', 60_000, { include: ['test/**/*.test.ts'], exclude: ['test/{interop,faults}/**'] }),
      project('faults', 3_600_000, { include: ['test/faults/*.test.ts'] }),
      project('interop', 300_000, { include: ['test/interop/*.test.ts'] }),
    ],
  },
});
