import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { buildArchive } from '../../archive/edit.ts';
import { explaining } from '../../archive/failures.ts';
import { readArchive } from '../../archive/read.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { counted, formatSize } from '../../common/words.ts';
import type { ImportPlan, ImportReceipt } from '../../contract/imports.ts';
import type { Draft } from '../../contract/reports.ts';
import { Importing, type IncomingSource } from '../../importers/importing.ts';
import { obstacleToJoining } from '../content/conflicts.ts';
import { joinNotes, lostIndexes, outcomeOf } from '../content/notes.ts';
import { storeJoined } from '../content/store.ts';
import * as inPlace from '../support/in-place.ts';
import { type Job, meter } from '../support/job.ts';
import { obstacleTo, outputReadiness, publishArchive, type Target } from '../support/new-archive.ts';
import { type Output, outputOf } from '../support/output.ts';
import { tellConsumers } from '../support/passed-rows.ts';
import { refuseIfStale, tokenOfRequest } from '../support/plan-token.ts';
import { asBlocked, totalBytes } from '../support/reporting.ts';
import { placed, surveyAddition, withStaged } from './into.ts';
import {
  type ImportFindings,
  type ImportRequest,
  inputNames,
  storeSources,
  summarise,
  surveyImport,
  targetOf,
} from './survey.ts';

/** A plan that fails for one of these still shows what it has read, so that a person can choose. */
const ASKING = ['usage', 'no-match', 'bad-input'];

export async function plan(request: ImportRequest, job: Job): Promise<Draft<ImportPlan>> {
  using importing = new Importing(request, job);
  try {
    return await planFromInputs(request, importing, job);
  } catch (error) {
    if (!(error instanceof CambiumError && ASKING.includes(error.kind)) || importing.previews.length === 0) throw error;
    const found = summarise(request, [], importing);
    const readiness = { space: { needed: 0, available: 0 }, blocked: asBlocked(error), permanent: false, token: '' };
    return { ...found, headline: `${inputNames(request)} cannot be imported yet`, ...readiness };
  }
}

async function planFromInputs(request: ImportRequest, importing: Importing, job: Job): Promise<Draft<ImportPlan>> {
  const { into } = request;
  const { sources, paths } = await surveyImport(request, importing);
  if (into === undefined) {
    const found = summarise(request, sources, importing);
    const headline = `${counted(found.rows, 'row')} will become an archive with ${counted(found.streams.length, 'stream')}`;
    return { ...found, headline, ...outputReadiness(targetFor(outputFor(request), paths, found)) };
  }
  return withStaged(sources, importing, (staged) =>
    readArchive(into, (archive) => {
      const addition = surveyAddition(request, sources, archive, staged, job);
      const found = placed(summarise(request, sources, importing, archive.sources()), addition);
      // The rows go through the `-wal` first.
      const readiness = inPlace.readiness([archive], 2 * totalBytes(found.streams));
      const joined = addition.obstacle ? [] : addition.join();
      return {
        ...found,
        headline: `${counted(found.rows, 'row')} will be added to ${basename(into)}`,
        notes: [...found.notes, ...joinNotes(joined)],
        ...readiness,
        blocked: asBlocked(addition.obstacle ?? obstacleToJoining(joined, [], '')) ?? readiness.blocked,
        permanent: lostIndexes(joined).length > 0,
        token: tokenOfRequest([inPlace.soundBasisOf(archive)], request),
      };
    }),
  );
}

export async function run(request: ImportRequest, job: Job): Promise<Draft<ImportReceipt>> {
  // Reading the inputs may take minutes, so what can be refused without them is refused first.
  const target = request.into ?? outputFor(request);
  if (typeof target === 'string') inPlace.refuseIfBlocked([await readArchive(target, inPlace.basisOf)]);
  else refuse(obstacleTo(targetFor(target, request.inputs, { rows: 0, streams: [] })));

  using importing = new Importing(request, job, dirname(resolve(targetOf(request))));
  const { sources, paths } = await surveyImport(request, importing);
  const done = await (typeof target === 'string'
    ? addTo(target, request, sources, importing, job)
    : makeArchive(request, sources, (found) => targetFor(target, paths, found), importing, job));
  return { ...done, outcome: outcomeOf(done) };
}

type Done = Omit<Draft<ImportReceipt>, 'outcome'>;

async function makeArchive(
  request: ImportRequest,
  sources: IncomingSource[],
  targetOfFound: (found: ImportFindings) => Target,
  importing: Importing,
  job: Job,
): Promise<Done> {
  const found = summarise(request, sources, importing);
  const { bytes, checks } = await publishArchive(targetOfFound(found), job, (temporary) =>
    buildArchive(temporary, found.output, 4, (editor) => storeSources(editor, sources)),
  );
  const result = `${basename(found.output)} (${counted(found.streams.length, 'stream')}, ${formatSize(bytes)})`;
  // Storing may have added notes.
  return {
    ...summarise(request, sources, importing),
    headline: `Imported ${counted(found.rows, 'row')} into ${result}`,
    checks,
  };
}

function addTo(
  into: string,
  request: ImportRequest,
  sources: IncomingSource[],
  importing: Importing,
  job: Job,
): Promise<Done> {
  return withStaged(sources, importing, async (staged) => {
    const basis = await readArchive(into, inPlace.soundBasisOf);
    return inPlace.changeInPlace(basis, job, (editor) => {
      const addition = surveyAddition(request, sources, editor, staged, job);
      const found = placed(summarise(request, sources, importing, editor.sources()), addition);
      refuseIfStale(tokenOfRequest([basis], request), request.expect);
      refuse(addition.obstacle ?? inPlace.spaceObstacleAt([basis], 2 * totalBytes(found.streams)));
      const joined = addition.join();
      refuse(obstacleToJoining(joined, [], ''));
      if (lostIndexes(joined).length > 0) job.requireConsent();
      const advance = meter(job, totalBytes(found.streams));
      for (const source of joined) storeJoined(editor, source, source.record, advance);
      job.step('Saving');
      const behind = tellConsumers(editor, found.streams, 'import');
      inPlace.commit(editor, job);
      return {
        ...found,
        headline: `Added ${counted(found.rows, 'row')} to ${basename(into)}`,
        notes: [...found.notes, ...joinNotes(joined), ...behind],
        checks: ['Each source has its old rows and the new ones'],
      };
    });
  });
}

const outputFor = (request: ImportRequest): Output => outputOf({ ...request, output: targetOf(request) });

function targetFor(
  output: Output,
  paths: readonly string[],
  { rows, streams }: Pick<ImportFindings, 'rows' | 'streams'>,
): Target {
  const inputs = paths.map((path) => ({ path: explaining(path, () => realpathSync(path)), confirm: () => undefined }));
  return { ...output, inputs, rows, bytes: totalBytes(streams) };
}
