// Lints all but the Svelte components, which are ESLint's. It runs the same rules many times as fast.

import js from '@eslint/js';
import { defineConfig } from 'oxlint';
import ts from 'typescript-eslint';
import { SOURCE_RULES } from './scripts/lint-rules.js';

/** Oxlint lacks these. All but the last two are errors to the compiler, or need enums. */
const ABSENT =
  /no-dupe-args|no-new-symbol|no-return-await|no-octal$|no-unsafe-enum-assignment|class-instance-assignment|destructure-type-properties/;

const rulesOf = (...configs) =>
  Object.fromEntries(
    configs.flat().flatMap(({ rules = {} }) => Object.entries(rules).filter(([name]) => !ABSENT.test(name))),
  );

export default defineConfig({
  ignorePatterns: ['dist', 'release', '.toolchain', 'test-results', 'test/oracle', '**/*.svelte'],
  options: { typeAware: true, denyWarnings: true, reportUnusedDisableDirectives: 'error' },
  plugins: ['typescript'],
  categories: { correctness: 'off' },
  env: { builtin: true, node: true },
  rules: rulesOf(js.configs.recommended),
  overrides: [
    { files: ['**/*.ts'], rules: rulesOf(ts.configs.strict) },
    {
      files: ['src-main/**/*.ts', 'src-renderer/**/*.ts'],
      rules: rulesOf(ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked, { rules: SOURCE_RULES }),
    },
    { files: ['src-main/desktop/{ipc,preload}.ts'], rules: { 'no-restricted-imports': 'off' } },
  ],
});
