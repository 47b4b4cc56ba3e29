// Lints the Svelte components, whose markup Oxlint cannot read.

import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { SOURCE_RULES } from './scripts/lint-rules.js';

export default defineConfig({
  files: ['src-renderer/**/*.svelte'],
  extends: [
    js.configs.recommended,
    {
      rules: Object.assign(
        {},
        ...[ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked].flat().map(({ rules }) => rules),
      ),
    },
    ts.configs.base,
    svelte.configs.recommended,
  ],
  languageOptions: {
    globals: globals.browser,
    parserOptions: { parser: ts.parser, project: 'src-renderer/tsconfig.json', extraFileExtensions: ['.svelte'] },
  },
  rules: {
    ...SOURCE_RULES,
    // Maps and sets in `$state.raw` are replaced whole, never changed, which this rule cannot see.
    'svelte/prefer-svelte-reactivity': 'off',
    // Svelte wants `let` for props.
    'prefer-const': 'off',
    // There are no enums and no stores, and looking for them takes half of the time.
    '@typescript-eslint/no-unsafe-enum-assignment': 'off',
    'svelte/require-store-reactive-access': 'off',
    // ESLint takes whatever another component passes in for `any`. svelte-check knows those types, and checks them.
    ...Object.fromEntries(
      ['argument', 'assignment', 'call', 'member-access', 'return'].map((use) => [
        `@typescript-eslint/no-unsafe-${use}`,
        'off',
      ]),
    ),
  },
});
