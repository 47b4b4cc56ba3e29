// The calls that ask by metric.

import { briefFailure, toReply } from '../../common/errors.ts';
import { parseExpression } from '../../common/promql/parse.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Found } from '../../contract/maintenance.ts';
import { readPair, readRecording, readRecordings } from '../../operations/import/recordings.ts';
import { ArchiveReader } from '../../queries/archive-reader.ts';
import { chartsOf, contributorsTo } from '../../queries/charts.ts';
import { compare } from '../../queries/compare/compare.ts';
import { changeDetails } from '../../queries/compare/details.ts';
import { findIn } from '../../queries/find.ts';
import { joinAnswers, joinLists, listMetrics, overviewOf, runExpression } from '../../queries/metrics.ts';
import { inTurn } from './in-turn.ts';
import type { Handlers } from './handler.ts';

export const answers = {
  async metrics(request, job) {
    const { answers: lists, lacking } = await inTurn(request, job, (archive, own) => listMetrics([archive], own));
    return { ...joinLists(lists, request.match), ...lacking };
  },
  async query(request, job) {
    if (request.together)
      return readRecordings(request.files, job, (all) => runExpression(ArchiveReader.ofAll(all, job), request, job));
    const budget = { points: LIMITS.queryPoints };
    const { answers: each, lacking } = await inTurn(request, job, (archive, own) =>
      runExpression([archive], own, job, budget),
    );
    return { series: joinAnswers(each, request), ...lacking };
  },
  async find({ inputs, expression }, job) {
    // An expression that cannot be read is the call's fault, and not each archive's.
    parseExpression(expression);
    const found: Found[] = [];
    for (const file of inputs) {
      const reply = await toReply(() =>
        readRecording(file, job, (snapshot) => findIn(new ArchiveReader(snapshot, job), expression, job)),
      );
      job.throwIfCancelled();
      found.push(
        'value' in reply
          ? { file, failure: null, ...reply.value }
          : { file, failure: briefFailure(reply.failure), peak: null, matches: [], duration: 0n },
      );
    }
    return found;
  },
  overview: ({ file, isWhole = false }, job) =>
    readRecording(file, job, (snapshot) => overviewOf(new ArchiveReader(snapshot, job), isWhole)),
  charts: (request, job) =>
    readRecording(request.file, job, (snapshot) => chartsOf(new ArchiveReader(snapshot, job), request, job)),
  contributors: (request, job) =>
    readRecording(request.file, job, (snapshot) => contributorsTo(new ArchiveReader(snapshot, job), request, job)),
  compare: (request, job) => readPair(request, job, (archives) => compare(archives, request)),
  changeDetails: (request, job) => readPair(request, job, (archives) => changeDetails(archives, request)),
} satisfies Partial<Handlers>;
