import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const env = { CAMBIUM_HOME: join(import.meta.dirname, '.toolchain/test-home') };

// These limits only catch a hang. Speed is the benchmarks' business.
const project = (name, testTimeout, files) => ({
  test: { name, testTimeout, hookTimeout: testTimeout, env, ...files },
});

export default defineConfig({
  test: {
    projects: [
      project('unit', 60_000, { include: ['test/**/*.test.ts'], exclude: ['test/{interop,faults}/**'] }),
      project('faults', 3_600_000, { include: ['test/faults/*.test.ts'] }),
      project('interop', 300_000, { include: ['test/interop/*.test.ts'] }),
    ],
  },
});
