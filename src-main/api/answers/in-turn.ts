// Asks a question of one archive after another, so that a folder of thousands needs no more memory than one.

import { basename } from 'node:path';
import { CambiumError, clauseOf } from '../../common/errors.ts';
import { spanOf } from '../../common/span.ts';
import type { Request } from '../../contract/calls.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import { wholeHole } from '../../contract/holes.ts';
import type { Lacking } from '../../contract/tables.ts';
import { spanOfSources } from '../../contract/totals.ts';
import { readRecording } from '../../operations/import/recordings.ts';
import type { Job } from '../../operations/support/job.ts';
import { ArchiveReader } from '../../queries/archive-reader.ts';
import { describeQuietly } from '../../queries/catalog.ts';
import { resolveRange, selectSources, sourcesMatching } from '../../queries/selection.ts';

type Asked = Pick<Request<'metrics'>, 'files' | 'sources' | 'from' | 'to'>;

/** A message names a file without its folder, or not at all. */
const naming = (file: string, clause: string): string =>
  clause.startsWith(basename(file)) ? file + clause.slice(basename(file).length) : `${file}: ${clause}`;

/** An archive that cannot be read is named as lacking. One that lacks what is asked for is no fault, unless all do. */
export async function inTurn<Own extends Asked, Answer extends Lacking>(
  request: Own,
  job: Job,
  question: (archive: ArchiveReader, request: Own) => Answer,
): Promise<{ answers: Answer[]; lacking: Lacking }> {
  const failures = new Map<string, CambiumError>();
  const eachFile = async <Value>(ask: (archive: ArchiveReader) => Value): Promise<Value[]> => {
    const values: Value[] = [];
    for (const [index, file] of request.files.entries()) {
      if (request.files.length > 1) job.step(`Reading ${file}`, index / request.files.length);
      try {
        if (!failures.has(file))
          values.push(
            await readRecording(file, job, (snapshot) => ask(new ArchiveReader(snapshot, job, describeQuietly))),
          );
      } catch (error) {
        if (!(error instanceof CambiumError) || ['cancelled', 'limit', 'usage', 'not-found'].includes(error.kind))
          throw error;
        failures.set(file, error);
      }
    }
    const [first] = failures.values();
    if (first && values.length === 0) throw failures.values().find(({ kind }) => kind === 'query') ?? first;
    return values;
  };

  // `start` and `end` are those of all the files.
  const needsAll =
    request.files.length > 1 &&
    [request.from, request.to].some((time) => typeof time === 'string' && /^\s*(start|end)/i.test(time));
  const spans = needsAll
    ? await eachFile(({ sources }) => spanOfSources(sourcesMatching(sources, request.sources)) ?? [])
    : [];
  const own = needsAll ? { ...request, ...resolveRange(request, spanOf(spans.flat())) } : request;
  const sources: SourceInfo[] = [];
  const answers = await eachFile((archive) => {
    sources.push(
      ...archive.sources.map((source) => ({
        ...source,
        metadata: new Map([...source.metadata].filter(([key]) => key === 'encoder')),
      })),
    );
    const chosen = sourcesMatching(archive.sources, request.sources).map(({ name }) => name);
    return chosen.length > 0 ? question(archive, { ...own, sources: request.sources && chosen }) : [];
  });
  job.encoders.requireFit(sources);
  selectSources(sources, request.sources);
  const given = answers.flat() as Answer[];
  const slip = failures.values().find(({ kind }) => kind === 'query');
  if (slip && given.length === 0) throw slip;

  const unread = [...failures].flatMap(([file, error]) =>
    error.kind === 'query' ? [] : wholeHole(naming(file, clauseOf(error))),
  );
  return {
    answers: given,
    lacking: {
      leftOut: given.flatMap(({ leftOut }) => leftOut),
      holes: [...given.flatMap(({ holes }) => holes), ...unread],
      uncut: [],
    },
  };
}
