// The one table of what each call does. It runs on a worker thread.

import { isFolder } from '../archive/disk.ts';
import { archivesIn } from '../archive/folder.ts';
import { locate } from '../archive/identify.ts';
import { readArchive } from '../archive/read.ts';
import { isOpenElsewhere, revisionOf } from '../archive/sidecars.ts';
import { now } from '../common/time-parse.ts';
import type { Call, Request, Result } from '../contract/calls.ts';
import { consumersOf, forgetConsumer, resetConsumer } from '../follow/consumers.ts';
import { entriesPage } from '../follow/entries.ts';
import { Positions } from '../follow/positions.ts';
import { framesPage } from '../follow/publisher.ts';
import { tracksOf } from '../follow/tracks.ts';
import { areImportable } from '../importers/sources.ts';
import { combine, planCombine } from '../operations/combine/combine.ts';
import { compact, planCompact } from '../operations/compact/compact.ts';
import { copy, planCopy } from '../operations/copy.ts';
import { verifyFile } from '../operations/damage/verify.ts';
import { changeDocument, planDocument } from '../operations/documents/documents.ts';
import { drop, planDrop } from '../operations/edit/drop.ts';
import { edit, planEdit } from '../operations/edit/edit.ts';
import { evict, planEvict } from '../operations/evict/evict.ts';
import { exportArchives, planExport } from '../operations/export/export.ts';
import { importFiles, planImport } from '../operations/import/import.ts';
import { readRecording } from '../operations/import/recordings.ts';
import { planRecover, recover } from '../operations/recover/recover.ts';
import { planRestore, restore } from '../operations/restore.ts';
import { planSample, sample } from '../operations/sample/sample.ts';
import { planSeal, seal } from '../operations/seal/seal.ts';
import type { Job } from '../operations/support/job.ts';
import { planTrim, trim } from '../operations/trim/trim.ts';
import { callerEntries, callerNames } from '../views/caller-store.ts';
import { describeSelection } from '../views/catalog.ts';
import { currentDocuments, historyOf } from '../views/documents.ts';
import { readingsOf } from '../views/readings.ts';
import { describeTimeline } from '../views/timeline.ts';
import { lazily, signable, signablePlan } from './signing.ts';
import { tableHandlers } from './table-handlers.ts';

export type Handler<In, Out> = (request: In, job: Job) => Out | Promise<Out>;

function timed<In, Out>(run: Handler<In, Out>): Handler<In, Out & { finished: bigint; seconds: number }> {
  return async (request, job) => {
    const started = performance.now();
    const receipt = await run(request, job);
    return { ...receipt, finished: now(), seconds: Math.round(performance.now() - started) / 1000 };
  };
}

export const handlers: { [Name in Call]: Handler<Request<Name>, Result<Name>> } = {
  info: (request, job) =>
    readRecording(request.file, job, (snapshot) => describeSelection(snapshot, job.encoders, request)),
  timeline: ({ file }, job) => readArchive(file, (snapshot) => describeTimeline(snapshot, job.encoders)),
  pulse({ file }) {
    const path = locate(file);
    return { revision: revisionOf(path), inUse: isOpenElsewhere(path), positionsRevision: Positions.revision() };
  },
  callerNames: (request) => readArchive(request.file, (snapshot) => callerNames(snapshot, request)),
  callerEntries: (request) => readArchive(request.file, (snapshot) => callerEntries(snapshot, request)),
  segmentIndex: ({ file, seq, ...key }) => readArchive(file, (snapshot) => snapshot.segmentIndex(key, seq) ?? null),
  readings: ({ bytes }) => [...readingsOf(bytes)],
  documents: ({ file, kind }) => readArchive(file, (snapshot) => currentDocuments(snapshot, kind)),
  documentHistory: (request) => readArchive(request.file, (snapshot) => historyOf(snapshot, request)),
  verify: ({ file, deep = false }, job) => verifyFile(file, deep, job),
  folder: ({ path }) => (isFolder(path) ? archivesIn(path) : null),
  importable: ({ inputs }, job) => areImportable(inputs, job),
  encoderVersions: (_request, { encoders }) => encoders.versions,
  ...tableHandlers,

  frames: (request, job) => readArchive(request.file, (snapshot) => framesPage(snapshot, request, job.encoders)),
  tracks: (request, job) => readArchive(request.file, (snapshot) => tracksOf(snapshot, request, job)),
  entries: (request, job) => readArchive(request.file, (snapshot) => entriesPage(snapshot, request, job)),
  consumers: ({ file }, job) => readArchive(file, (snapshot) => consumersOf(snapshot, job.encoders)),
  resetConsumer: (request, job) =>
    readArchive(request.file, (snapshot) => resetConsumer(snapshot, request, job.encoders)),
  forgetConsumer: ({ file, name }, job) =>
    readArchive(file, (snapshot) => forgetConsumer(snapshot, name, job.encoders)),

  checkSignature: lazily(
    ({ checkSignature }) =>
      ({ file }, job) =>
        checkSignature(file, job.step),
  ),
  notes: lazily(
    ({ notesIn }) =>
      (request) =>
        readArchive(request.file, (snapshot) => notesIn(snapshot, request)),
  ),
  trustedKeys: lazily((loaded) => loaded.trustedKeys),
  trustKey: lazily((loaded) => loaded.trustKey),
  distrustKey: lazily((loaded) => loaded.distrustKey),
  verifyReceipt: lazily((loaded) => loaded.verdictOn),

  planSeal: signablePlan('seal', planSeal),
  seal: timed(signable('seal', seal)),
  planEvict: signablePlan('evict', planEvict),
  evict: timed(signable('evict', evict)),
  planRestore: signablePlan('restore', planRestore),
  restore: timed(signable('restore', restore)),
  planTrim: signablePlan('trim', planTrim),
  trim: timed(signable('trim', trim)),
  planCompact: signablePlan('compact', planCompact),
  compact: timed(signable('compact', compact)),
  planEdit: signablePlan('edit', planEdit),
  edit: timed(signable('edit', edit)),
  planDrop: signablePlan('drop', planDrop),
  drop: timed(signable('drop', drop)),
  planRecover: signablePlan('recover', planRecover),
  recover: timed(signable('recover', recover)),
  planCombine: signablePlan('combine', planCombine),
  combine: timed(signable('combine', combine)),
  planCopy: signablePlan('copy', planCopy),
  copy: timed(signable('copy', copy)),
  planExport: signablePlan('export', planExport),
  export: timed(signable('export', exportArchives)),
  planImport: signablePlan('import', planImport),
  import: timed(signable('import', importFiles)),
  planSample,
  sample: timed(sample),
  planPutDocument: planDocument,
  putDocument: timed(changeDocument),
  planDeleteDocument: planDocument,
  deleteDocument: timed(changeDocument),
  planSign: lazily((loaded) => loaded.planSign),
  sign: timed(lazily((loaded) => loaded.sign)),
  planAnnotate: lazily((loaded) => loaded.planAnnotate),
  annotate: timed(lazily((loaded) => loaded.annotate)),
};
