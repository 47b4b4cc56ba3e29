appId: org.cambium.desktop
productName: Cambium
artifactName: cambium-${version}-${os}-${arch}.${ext}
icon: assets/icon.png
publish: null
directories:
  output: release
  buildResources: assets
files:
  - dist/**
  - '!dist/cli/**'
  - '!dist/**/*.d.ts'
  - '!node_modules/better-sqlite3/{deps,src}/**'
  - '!node_modules/parquet-wasm/{bundler,esm}/**'
  # These are in the bundle. They are dependencies only for the library's types.
  - '!node_modules/{zod,@uwdata}/**'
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
  # Setting a fuse breaks the signature, without which Apple silicon will not start the app.
  resetAdHocDarwinSignature: true
fileAssociations:
  - ext: dendro
    name: dendro archive
    mimeType: application/x-dendro
    role: Editor
  - ext: rez
    name: Rezolus recording
    mimeType: application/x-rezolus-recording
    role: Viewer
linux:
  executableName: cambium-desktop
  category: Development
  maintainer: The Cambium authors
  target: [AppImage, deb, tar.gz]
mac:
  category: public.app-category.developer-tools
  target: [dmg, zip]
win:
  target: [nsis, zip]
nsis:
  # File associations need an install for all users.
  perMachine: true
  oneClick: false
