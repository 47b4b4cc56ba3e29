import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const SOURCE = ['src-main/**/*.ts', 'src-renderer/**/*.{ts,svelte}'];

export default defineConfig(
  globalIgnores(['dist', 'release', '.toolchain', 'test-results', 'test/oracle']),
  js.configs.recommended,
  { files: ['**/*.ts'], extends: [ts.configs.strict] },
  { ignores: ['src-renderer/**'], languageOptions: { globals: globals.node } },
  {
    files: SOURCE,
    extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true, extraFileExtensions: ['.svelte'] } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': 'error',
    },
  },
  {
    files: ['src-renderer/**/*.{ts,svelte}'],
    extends: [svelte.configs.recommended],
    languageOptions: { globals: globals.browser },
    // Maps and sets in `$state.raw` are replaced whole, never changed, which this rule cannot see.
    rules: { 'svelte/prefer-svelte-reactivity': 'off' },
  },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: ts.parser } } },
  {
    // ESLint takes whatever another component passes in for `any`. svelte-check knows those types, and checks them.
    files: ['**/*.svelte'],
    rules: Object.fromEntries(
      ['argument', 'assignment', 'call', 'member-access', 'return'].map((use) => [
        `@typescript-eslint/no-unsafe-${use}`,
        'off',
      ]),
    ),
  },
  {
    // Every message passes through one checked wrapper on each side.
    files: SOURCE,
    ignores: ['src-main/desktop/ipc.ts', 'src-main/desktop/preload.ts'],
    rules: { 'no-restricted-imports': ['error', { name: 'electron', importNames: ['ipcMain', 'ipcRenderer'] }] },
  },
);
