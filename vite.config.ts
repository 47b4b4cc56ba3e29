import { resolve } from 'node:path';
import { lezer } from '@lezer/generator/rollup';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig, type UserConfig } from 'vite';

const page: UserConfig = {
  root: 'src-renderer',
  plugins: [svelte({ configFile: false }), lezer()],
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    // The app's protocol serves one flat folder, and its content policy allows no data: addresses.
    assetsDir: '',
    assetsInlineLimit: 0,
    modulePreload: false,
    // The page is read from the disk, not downloaded.
    chunkSizeWarningLimit: 1000,
    license: { fileName: 'LICENSES.md' },
  },
};

// A sandboxed preload script must be one CommonJS file.
const preload: UserConfig = {
  build: {
    outDir: 'dist/desktop',
    emptyOutDir: false,
    lib: { entry: resolve('src-main/desktop/preload.ts'), formats: ['cjs'], fileName: () => 'preload.cjs' },
    rolldownOptions: { external: ['electron'] },
  },
};

// Loading hundreds of modules one by one would take longer than most commands do.
const engine: UserConfig = {
  plugins: [lezer()],
  ssr: { noExternal: true, external: ['electron', 'better-sqlite3', '@duckdb/node-api', 'piscina'] },
  build: {
    ssr: true,
    target: 'node22',
    license: { fileName: 'LICENSES.md' },
    rolldownOptions: {
      // A thread's file is found beside the code that starts it, so both lie in the top folder.
      input: {
        index: 'src-main/index.ts',
        worker: 'src-main/api/worker.ts',
        host: 'src-main/api/host.ts',
        'pool-worker': 'src-main/api/pool-worker.ts',
        'cli/main': 'src-main/cli/main.ts',
        'desktop/main': 'src-main/desktop/main.ts',
      },
      preserveEntrySignatures: 'strict',
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
};

const MODES: Partial<Record<string, UserConfig>> = { preload, engine };

export default defineConfig(({ mode }) => MODES[mode] ?? page);
