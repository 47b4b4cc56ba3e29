// The one table of what each call does. It runs on a worker thread, which loads a call's code on first use: loading it all
// would take longer than most commands do.

import { now } from '../common/time-parse.ts';
import type { Call, Request, Result } from '../contract/calls.ts';
import type { Job } from '../operations/support/job.ts';
import { signable, signablePlan } from './signing.ts';

export type Handler<In, Out> = (request: In, job: Job) => Out | Promise<Out>;
export type Handlers = { [Name in Call]: Handler<Request<Name>, Result<Name>> };

type Loader<Name extends Call> = () => Promise<Handlers[Name]>;

function timed<In, Out>(run: Handler<In, Out>): Handler<In, Out & { finished: bigint; seconds: number }> {
  return async (request, job) => {
    const started = performance.now();
    const receipt = await run(request, job);
    return { ...receipt, finished: now(), seconds: Math.round(performance.now() - started) / 1000 };
  };
}

export const loadHandler: { [Name in Call]: Loader<Name> } = {
  info: async () => (await import('./answers/catalog.ts')).answers.info,
  timeline: async () => (await import('./answers/catalog.ts')).answers.timeline,
  pulse: async () => (await import('./answers/catalog.ts')).answers.pulse,
  callerNames: async () => (await import('./answers/catalog.ts')).answers.callerNames,
  callerEntries: async () => (await import('./answers/catalog.ts')).answers.callerEntries,
  segmentIndex: async () => (await import('./answers/catalog.ts')).answers.segmentIndex,
  readings: async () => (await import('./answers/catalog.ts')).answers.readings,
  documents: async () => (await import('./answers/catalog.ts')).answers.documents,
  documentHistory: async () => (await import('./answers/catalog.ts')).answers.documentHistory,
  folder: async () => (await import('./answers/catalog.ts')).answers.folder,
  encoderVersions: async () => (await import('./answers/catalog.ts')).answers.encoderVersions,

  rows: async () => (await import('./answers/tables.ts')).answers.rows,
  sql: async () => (await import('./answers/tables.ts')).answers.sql,
  saveSql: async () => (await import('./answers/tables.ts')).answers.saveSql,
  coverage: async () => (await import('./answers/tables.ts')).answers.coverage,
  series: async () => (await import('./answers/tables.ts')).answers.series,
  grid: async () => (await import('./answers/tables.ts')).answers.grid,
  chart: async () => (await import('./answers/tables.ts')).answers.chart,
  schemaHistory: async () => (await import('./answers/tables.ts')).answers.schemaHistory,
  columnSizes: async () => (await import('./answers/tables.ts')).answers.columnSizes,
  sizes: async () => (await import('./answers/tables.ts')).answers.sizes,
  innerGaps: async () => (await import('./answers/tables.ts')).answers.innerGaps,

  frames: async () => (await import('./answers/following.ts')).answers.frames,
  tracks: async () => (await import('./answers/following.ts')).answers.tracks,
  entries: async () => (await import('./answers/following.ts')).answers.entries,
  consumers: async () => (await import('./answers/following.ts')).answers.consumers,
  resetConsumer: async () => (await import('./answers/following.ts')).answers.resetConsumer,
  forgetConsumer: async () => (await import('./answers/following.ts')).answers.forgetConsumer,

  checkSignature: async () => (await import('./answers/provenance.ts')).answers.checkSignature,
  notes: async () => (await import('./answers/provenance.ts')).answers.notes,
  trustedKeys: async () => (await import('./answers/provenance.ts')).answers.trustedKeys,
  trustKey: async () => (await import('./answers/provenance.ts')).answers.trustKey,
  distrustKey: async () => (await import('./answers/provenance.ts')).answers.distrustKey,
  verifyReceipt: async () => (await import('./answers/provenance.ts')).answers.verifyReceipt,

  async verify() {
    const { verifyFile } = await import('../operations/damage/verify.ts');
    return ({ file, deep = false }, job) => verifyFile(file, deep, job);
  },
  async importable() {
    const { areImportable } = await import('../importers/sources.ts');
    return ({ inputs }, job) => areImportable(inputs, job);
  },

  planSeal: async () => signablePlan('seal', (await import('../operations/seal/seal.ts')).planSeal),
  seal: async () => timed(signable('seal', (await import('../operations/seal/seal.ts')).seal)),
  planEvict: async () => signablePlan('evict', (await import('../operations/evict/evict.ts')).planEvict),
  evict: async () => timed(signable('evict', (await import('../operations/evict/evict.ts')).evict)),
  planRestore: async () => signablePlan('restore', (await import('../operations/restore/restore.ts')).planRestore),
  restore: async () => timed(signable('restore', (await import('../operations/restore/restore.ts')).restore)),
  planTrim: async () => signablePlan('trim', (await import('../operations/trim/trim.ts')).planTrim),
  trim: async () => timed(signable('trim', (await import('../operations/trim/trim.ts')).trim)),
  planCompact: async () => signablePlan('compact', (await import('../operations/compact/compact.ts')).planCompact),
  compact: async () => timed(signable('compact', (await import('../operations/compact/compact.ts')).compact)),
  planEdit: async () => signablePlan('edit', (await import('../operations/edit/edit.ts')).planEdit),
  edit: async () => timed(signable('edit', (await import('../operations/edit/edit.ts')).edit)),
  planDrop: async () => signablePlan('drop', (await import('../operations/edit/drop.ts')).planDrop),
  drop: async () => timed(signable('drop', (await import('../operations/edit/drop.ts')).drop)),
  planRecover: async () => signablePlan('recover', (await import('../operations/recover/recover.ts')).planRecover),
  recover: async () => timed(signable('recover', (await import('../operations/recover/recover.ts')).recover)),
  planCombine: async () => signablePlan('combine', (await import('../operations/combine/combine.ts')).planCombine),
  combine: async () => timed(signable('combine', (await import('../operations/combine/combine.ts')).combine)),
  planCopy: async () => signablePlan('copy', (await import('../operations/copy.ts')).planCopy),
  copy: async () => timed(signable('copy', (await import('../operations/copy.ts')).copy)),
  planExport: async () => signablePlan('export', (await import('../operations/export/export.ts')).planExport),
  export: async () => timed(signable('export', (await import('../operations/export/export.ts')).exportArchives)),
  planImport: async () => signablePlan('import', (await import('../operations/import/import.ts')).planImport),
  import: async () => timed(signable('import', (await import('../operations/import/import.ts')).importFiles)),
  planSample: async () => (await import('../operations/sample/sample.ts')).planSample,
  sample: async () => timed((await import('../operations/sample/sample.ts')).sample),
  planPutDocument: async () =>
    signablePlan('putDocument', (await import('../operations/documents/documents.ts')).planDocument),
  putDocument: async () =>
    timed(signable('putDocument', (await import('../operations/documents/documents.ts')).changeDocument)),
  planDeleteDocument: async () =>
    signablePlan('deleteDocument', (await import('../operations/documents/documents.ts')).planDocument),
  deleteDocument: async () =>
    timed(signable('deleteDocument', (await import('../operations/documents/documents.ts')).changeDocument)),
  planSign: async () => (await import('../operations/sign/sign.ts')).planSign,
  sign: async () => timed((await import('../operations/sign/sign.ts')).sign),
  planAnnotate: async () => (await import('../operations/sign/annotate.ts')).planAnnotate,
  annotate: async () => timed((await import('../operations/sign/annotate.ts')).annotate),
};
