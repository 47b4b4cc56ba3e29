import { resolve } from 'node:path';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig, type UserConfig } from 'vite';

const page: UserConfig = {
  root: 'src-renderer',
  plugins: [svelte({ configFile: false })],
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    // The app's protocol serves one flat folder, and its content policy allows no data: addresses.
    assetsDir: '',
    assetsInlineLimit: 0,
    modulePreload: false,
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

export default defineConfig(({ mode }) => (mode === 'preload' ? preload : page));
