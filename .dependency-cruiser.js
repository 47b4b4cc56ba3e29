/** A folder of src-main imports only from those before it. */
const LAYERS = [
  'common',
  'contract',
  'archive',
  'compute',
  'parquet',
  'encoders',
  'stream',
  'metrics',
  'queries',
  'importers',
  'follow',
  'provenance',
  'operations',
  'writer',
  'api',
  'library',
  'desktop',
  'cli',
];

const rule = (name, from, to) => ({ name, severity: 'error', from, to });
const only = (name, module, path) => rule(name, { pathNot: path }, { path: `node_modules/${module}/` });

export default {
  forbidden: [
    ...LAYERS.map((layer, index) =>
      rule(
        `${layer}-imports-only-from-above`,
        { path: `^src-main/${layer}/` },
        { path: '^src-', pathNot: `^src-main/(${LAYERS.slice(0, index + 1).join('|')})/` },
      ),
    ),
    rule('parquet-knows-no-archive', { path: '^src-main/parquet/' }, { path: '^src-main/(archive|contract)/' }),
    rule('operations-know-no-recorder', { path: '^src-main/operations/' }, { path: '^src-main/encoders/rezolus/' }),
    rule(
      'fronts-use-the-engine',
      { path: '^src-main/(cli/|desktop/|index)' },
      {
        path: '^src-main/(parquet|encoders|stream|metrics|queries|importers|follow|provenance|operations|writer)/',
        dependencyTypesNot: ['type-only'],
      },
    ),
    rule(
      'renderer-imports-only-the-contract',
      { path: '^src-renderer/' },
      { path: '^src-main/', pathNot: '^src-main/(common|contract)/' },
    ),
    rule(
      'no-node-in-the-sandbox',
      { path: '^(src-renderer|src-main/(common|contract))/' },
      { dependencyTypes: ['core'] },
    ),
    only('only-the-desktop-knows-electron', 'electron', '^src-main/desktop/'),
    only('only-the-connection-knows-sqlite', '(@types/)?better-sqlite3', '^src-main/archive/connection'),
    only('only-the-codec-knows-wasm', 'parquet-wasm', '^src-main/parquet/codec'),
    rule('no-cycles', {}, { circular: true }),
    rule('no-unresolved-imports', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'svelte', 'default'] },
  },
};
