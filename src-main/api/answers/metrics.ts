// The calls that ask by metric.

import { readPair, readRecording, readRecordings } from '../../operations/import/recordings.ts';
import { ArchiveReader } from '../../queries/archive-reader.ts';
import { chartsOf, contributorsTo } from '../../queries/charts.ts';
import { compare } from '../../queries/compare/compare.ts';
import { changeDetails } from '../../queries/compare/details.ts';
import { listMetrics, overviewOf, runExpression } from '../../queries/metrics.ts';
import type { Handlers } from './handler.ts';

export const answers = {
  metrics: (request, job) =>
    readRecordings(request.files, job, (all) => listMetrics(ArchiveReader.ofAll(all, job), request)),
  query: (request, job) =>
    readRecordings(request.files, job, (all) => runExpression(ArchiveReader.ofAll(all, job), request, job)),
  overview: ({ file, isWhole = false }, job) =>
    readRecording(file, job, (snapshot) => overviewOf(new ArchiveReader(snapshot, job), isWhole)),
  charts: (request, job) =>
    readRecording(request.file, job, (snapshot) => chartsOf(new ArchiveReader(snapshot, job), request, job)),
  contributors: (request, job) =>
    readRecording(request.file, job, (snapshot) => contributorsTo(new ArchiveReader(snapshot, job), request, job)),
  compare: (request, job) => readPair(request, job, (archives) => compare(archives, request)),
  changeDetails: (request, job) => readPair(request, job, (archives) => changeDetails(archives, request)),
} satisfies Partial<Handlers>;
