import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { buildArchive } from '../../archive/edit.ts';
import { explaining } from '../../archive/failures.ts';
import { readArchive } from '../../archive/read.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { counted, formatSize } from '../../common/words.ts';
import type { ImportPlan, ImportReceipt } from '../../contract/imports.ts';
import type { NoteCode } from '../../contract/reports.ts';
import { Importing, type IncomingSource } from '../../importers/importing.ts';
import { obstacleToJoining } from '../content/conflicts.ts';
import { storeJoined } from '../content/store.ts';
import * as inPlace from '../support/in-place.ts';
import { type Job, meter } from '../support/job.ts';
import { obstacleTo, outputReadiness, publishArchive, type Target } from '../support/new-archive.ts';
import { asBlocked, totalBytes, type Untimed } from '../support/reporting.ts';
import { droppedValueNotes } from '../support/tail-losses.ts';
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
const LOSSES: NoteCode[] = ['rows-refused', 'input-cut', 'files-skipped', 'dropped-values'];

export async function planImport(request: ImportRequest, job: Job): Promise<ImportPlan> {
  using importing = new Importing(request, job);
  try {
    return await plan(request, importing, job);
  } catch (error) {
    if (!(error instanceof CambiumError && ASKING.includes(error.kind)) || importing.previews.length === 0) throw error;
    const found = summarise(request, [], importing);
    const readiness = { space: { needed: 0, available: 0 }, blocked: asBlocked(error), permanent: false };
    return { ...found, headline: `${inputNames(request)} cannot be imported yet`, ...readiness };
  }
}

async function plan(request: ImportRequest, importing: Importing, job: Job): Promise<ImportPlan> {
  const { into } = request;
  const { sources, paths } = await surveyImport(request, importing);
  if (into === undefined) {
    const found = summarise(request, sources, importing);
    const headline = `${counted(found.rows, 'row')} will become an archive with ${counted(found.streams.length, 'stream')}`;
    return { ...found, headline, ...outputReadiness(targetFor(request, paths, found)) };
  }
  return withStaged(sources, importing, (staged) =>
    readArchive(into, (archive) => {
      const addition = surveyAddition(request, sources, archive, staged, job);
      const found = placed(summarise(request, sources, importing, archive.sources()), addition);
      // The rows go through the `-wal` first.
      const readiness = inPlace.readiness([archive], 2 * totalBytes(found.streams));
      return {
        ...found,
        headline: `${counted(found.rows, 'row')} will be added to ${basename(into)}`,
        ...readiness,
        blocked: asBlocked(addition.obstacle) ?? readiness.blocked,
        permanent: false,
      };
    }),
  );
}

export async function importFiles(request: ImportRequest, job: Job): Promise<Untimed<ImportReceipt>> {
  const { into } = request;
  // Reading the inputs may take minutes, so what can be refused without them is refused first.
  if (into === undefined) refuse(obstacleTo(targetFor(request, request.inputs, { rows: 0, streams: [] })));
  else inPlace.refuseIfBlocked([await readArchive(into, inPlace.basisOf)]);

  using importing = new Importing(request, job, dirname(resolve(targetOf(request))));
  const { sources, paths } = await surveyImport(request, importing);
  const done = await (into === undefined
    ? makeArchive(request, sources, paths, importing, job)
    : addTo(into, request, sources, importing, job));
  return { ...done, outcome: done.notes.some(({ code }) => LOSSES.includes(code)) ? 'incomplete' : 'done' };
}

type Done = Omit<Untimed<ImportReceipt>, 'outcome'>;

async function makeArchive(
  request: ImportRequest,
  sources: IncomingSource[],
  paths: string[],
  importing: Importing,
  job: Job,
): Promise<Done> {
  const found = summarise(request, sources, importing);
  const { bytes, checks } = await publishArchive(targetFor(request, paths, found), job, (temporary) =>
    buildArchive(temporary, found.output, 4, (editor) => storeSources(editor, sources)),
  );
  const result = `${basename(found.output)} (${counted(found.streams.length, 'stream')}, ${formatSize(bytes)})`;
  return { ...found, headline: `Imported ${counted(found.rows, 'row')} into ${result}`, checks };
}

function addTo(
  into: string,
  request: ImportRequest,
  sources: IncomingSource[],
  importing: Importing,
  job: Job,
): Promise<Done> {
  return withStaged(sources, importing, async (staged) => {
    const basis = await readArchive(into, inPlace.basisOf);
    return inPlace.changeInPlace(basis, job, (editor) => {
      const addition = surveyAddition(request, sources, editor, staged, job);
      const found = placed(summarise(request, sources, importing, editor.sources()), addition);
      refuse(addition.obstacle ?? inPlace.spaceObstacleAt([basis], 2 * totalBytes(found.streams)));
      const joined = addition.join();
      refuse(obstacleToJoining(joined, [], ''));
      const advance = meter(job, totalBytes(found.streams));
      for (const source of joined) storeJoined(editor, source, source.record, advance);
      job.step('Saving');
      inPlace.commit(editor, job);
      return {
        ...found,
        headline: `Added ${counted(found.rows, 'row')} to ${basename(into)}`,
        notes: [
          ...found.notes,
          ...droppedValueNotes(
            joined.flatMap(({ dropped }) => dropped),
            'Sealing discards them, as the recorder would.',
          ),
        ],
        checks: ['Each source has its old rows and the new ones'],
      };
    });
  });
}

function targetFor(
  request: ImportRequest,
  paths: readonly string[],
  { rows, streams }: Pick<ImportFindings, 'rows' | 'streams'>,
): Target {
  const inputs = paths.map((path) => ({ path: explaining(path, () => realpathSync(path)), confirm: () => undefined }));
  return { output: targetOf(request), force: request.force, inputs, rows, bytes: totalBytes(streams) };
}
