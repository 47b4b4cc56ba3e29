// Which archives each call opens, and so whose turn it must wait for.

import type { Call, Request } from '../contract/calls.ts';

export interface Access {
  reads: readonly string[];
  changes: readonly string[];
}

const nothing = (): Access => ({ reads: [], changes: [] });
const readsFile = ({ file }: { file: string }): Access => ({ reads: [file], changes: [] });
const changesFile = ({ file }: { file: string }): Access => ({ reads: [], changes: [file] });
const readsFiles = ({ files }: { files: string[] }): Access => ({ reads: files, changes: [] });

export const ACCESS: { [Name in Call]: (request: Request<Name>) => Access } = {
  info: readsFile,
  timeline: readsFile,
  pulse: nothing,
  callerNames: readsFile,
  callerEntries: readsFile,
  segmentIndex: readsFile,
  readings: nothing,
  documents: readsFile,
  documentHistory: readsFile,
  verify: readsFile,
  folder: nothing,
  importable: ({ inputs }) => ({ reads: inputs, changes: [] }),
  encoderVersions: nothing,

  rows: readsFile,
  sql: readsFile,
  saveSql: readsFile,
  coverage: readsFile,
  series: readsFile,
  grid: readsFile,
  chart: readsFile,
  schemaHistory: readsFile,
  columnSizes: readsFile,
  sizes: readsFile,
  innerGaps: readsFile,

  frames: readsFile,
  tracks: readsFile,
  entries: readsFile,
  consumers: readsFile,
  resetConsumer: readsFile,
  forgetConsumer: readsFile,

  checkSignature: readsFile,
  notes: readsFile,
  trustedKeys: nothing,
  trustKey: nothing,
  distrustKey: nothing,
  verifyReceipt: nothing,

  planSeal: readsFile,
  seal: changesFile,
  planEvict: ({ files, cold }) => ({ reads: cold === undefined ? files : [...files, cold], changes: [] }),
  evict: ({ files, cold }) => ({ reads: [], changes: cold === undefined ? files : [...files, cold] }),
  planRestore: ({ file, cold }) => ({ reads: [file, cold], changes: [] }),
  restore: ({ file, cold }) => ({ reads: [cold], changes: [file] }),
  planTrim: readsFile,
  trim: ({ file, output }) => ({ reads: [file], changes: [output] }),
  planCompact: readsFiles,
  compact: ({ files }) => ({ reads: [], changes: files }),
  planEdit: readsFile,
  edit: changesFile,
  planDrop: readsFile,
  drop: changesFile,
  planRecover: readsFile,
  recover: ({ file, output }) => ({ reads: [file], changes: [output ?? file] }),
  planCombine: readsFiles,
  combine: ({ files, output }) => ({ reads: files, changes: [output] }),
  planCopy: readsFile,
  copy: ({ file, output }) => ({ reads: [file], changes: [output] }),
  planExport: readsFiles,
  export: readsFiles,
  planImport: ({ inputs, into }) => ({ reads: into === undefined ? inputs : [...inputs, into], changes: [] }),
  import: ({ inputs, into, output }) => ({ reads: inputs, changes: [into ?? output ?? []].flat() }),
  planSample: nothing,
  sample: ({ output }) => ({ reads: [], changes: [output] }),
  planPutDocument: readsFile,
  putDocument: changesFile,
  planDeleteDocument: readsFile,
  deleteDocument: changesFile,
  planSign: readsFile,
  sign: changesFile,
  planAnnotate: readsFile,
  annotate: changesFile,
};

export const isCall = (name: string): name is Call => Object.hasOwn(ACCESS, name);
