appId: org.cambium.desktop
productName: Cambium
directories:
  output: release
  buildResources: assets
files:
  - dist/**
  - '!dist/**/*.d.ts'
  - '!node_modules/better-sqlite3/{deps,src}/**'
  - '!node_modules/parquet-wasm/{bundler,esm}/**'
# better-sqlite3 ships N-API binaries, which load in Electron as they are.
npmRebuild: false
asarUnpack:
  - '**/*.node'
  - 'node_modules/@duckdb/node-bindings-*/**'
electronFuses:
  runAsNode: false
  enableCookieEncryption: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
linux:
  executableName: cambium-desktop
  category: Development
