import { defineConfig } from '@playwright/test';

export default defineConfig({
  testMatch: '*.spec.ts',
  // The windows share one display, and so one keyboard focus and one clipboard.
  workers: 1,
  // These limits only catch a hang. Speed is the benchmarks' business.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  projects: [
    { name: 'window', testDir: 'test/window' },
    { name: 'interop', testDir: 'test/interop' },
    { name: 'release', testDir: 'test/release', timeout: 900_000 },
  ],
});
