/** What both linters ask of the source, beyond the strict presets. */
export const SOURCE_RULES = {
  eqeqeq: 'error',
  // Every message passes through one checked wrapper on each side.
  'no-restricted-imports': ['error', { name: 'electron', importNames: ['ipcMain', 'ipcRenderer'] }],
  '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
  '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
  '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
  '@typescript-eslint/switch-exhaustiveness-check': 'error',
};
