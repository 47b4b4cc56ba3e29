// The calls that look at an archive without decoding a row.

import { isFolder } from '../../archive/disk.ts';
import { archivesIn, isCold, isRecordingFile, listedArchive } from '../../archive/folder.ts';
import { locate } from '../../archive/identify.ts';
import { readArchive } from '../../archive/read.ts';
import { isOpenElsewhere, revisionOf } from '../../archive/sidecars.ts';
import { Positions } from '../../follow/positions.ts';
import { readRecording } from '../../operations/import/recordings.ts';
import { loadState } from '../../operations/maintain/state.ts';
import { callerEntries, callerNames } from '../../queries/caller-store.ts';
import { describeSelection } from '../../queries/catalog.ts';
import { currentDocuments, historyOf } from '../../queries/documents.ts';
import { readingsOf } from '../../queries/readings.ts';
import { summaryOf } from '../../queries/summary.ts';
import { describeTimeline } from '../../queries/timeline.ts';
import type { Handlers } from './handler.ts';

export const answers = {
  info: (request, job) =>
    readRecording(request.file, job, (snapshot) => describeSelection(snapshot, job.encoders, request)),
  timeline: ({ file }, job) => readRecording(file, job, (snapshot) => describeTimeline(snapshot, job.encoders)),
  pulse: ({ file }) => {
    const path = locate(file);
    return { revision: revisionOf(path), inUse: isOpenElsewhere(path), positionsRevision: Positions.revision() };
  },
  callerNames: (request, job) => readRecording(request.file, job, (snapshot) => callerNames(snapshot, request)),
  callerEntries: (request, job) => readRecording(request.file, job, (snapshot) => callerEntries(snapshot, request)),
  segmentIndex: ({ file, seq, ...key }, job) =>
    readRecording(file, job, (snapshot) => snapshot.segmentIndex(key, seq) ?? null),
  readings: ({ bytes }) => [...readingsOf(bytes)],
  documents: (request, job) => readRecording(request.file, job, (snapshot) => currentDocuments(snapshot, request)),
  documentHistory: (request) => readArchive(request.file, (snapshot) => historyOf(snapshot, request)),
  folder: ({ path, withoutCold, ...listing }) =>
    isFolder(path) ? archivesIn(path, listing).filter((file) => !withoutCold || !isCold(file)) : null,
  folderPulse({ path }) {
    const files = archivesIn(path, { recursive: true, withRecordings: true });
    const archives = files.filter((file) => !isRecordingFile(file)).map(listedArchive);
    return { archives, recordings: files.length - archives.length, maintained: loadState(path, 'lastRun') ?? null };
  },
  async summaries({ inputs }, job) {
    const summaries = [];
    for (const file of inputs) summaries.push(await summaryOf(file, job));
    return summaries;
  },
  // This loads every importer, which opening an archive should not wait for.
  importable: async ({ inputs }, job) => (await import('../../importers/sources.ts')).areImportable(inputs, job),
  encoderVersions: (_request, { encoders }) => encoders.versions,
} satisfies Partial<Handlers>;
