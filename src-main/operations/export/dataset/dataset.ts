// Adds archives' new rows to a partitioned dataset, which several hosts may do at once.

import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { exists, folderObstacle, isFolder } from '../../../archive/disk.ts';
import { explaining } from '../../../archive/failures.ts';
import { ScratchFolder } from '../../../archive/scratch.ts';
import type { Snapshot } from '../../../archive/snapshot.ts';
import { sum } from '../../../common/collections.ts';
import { CambiumError, refuse } from '../../../common/errors.ts';
import { counted, formatSize, listed } from '../../../common/words.ts';
import type { Request } from '../../../contract/calls.ts';
import { MANIFEST, type ExportPlan, type ExportReceipt } from '../../../contract/exports.ts';
import type { Draft, Note } from '../../../contract/reports.ts';
import type { Job } from '../../support/job.ts';
import { lastLook, spaceIn } from '../../support/output.ts';
import { asBlocked, info, totalBytes, totalRows } from '../../support/reporting.ts';
import { hostFolder } from '../folder.ts';
import { EXACT_IN_PANDAS, isComplete, summarise } from '../report.ts';
import { requireAgreement } from './agreement.ts';
import { gatherChange } from './change.ts';
import { readManifest } from './manifest.ts';
import { stage } from './stage.ts';
import { type DatasetSurvey, surveyDataset } from './survey.ts';
import { applyChanges, inTurn, isDataset } from './turn.ts';

type ExportRequest = Request<'export'>;

export function planDataset(request: ExportRequest, inputs: readonly Snapshot[], job: Job): Draft<ExportPlan> {
  const { output, columns = [] } = request;
  const survey = surveyDataset(request, inputs, readManifest(output, columns), job);
  requireAgreement(survey, output, job);
  const found = summarise(request, survey);
  const stale = survey.schemas.staleFiles();
  const needed = found.bytes + sum(stale, ({ path }) => statSync(join(output, path)).size);
  return {
    ...found,
    headline:
      found.rows > 0
        ? `${counted(found.rows, 'row')} will be added to ${counted(survey.schemas.touched.size, 'table')}`
        : 'The dataset has every row already',
    notes: [...found.notes, ...notesOn(survey, stale.length)],
    space: { needed, available: spaceIn(hostFolder(output)) },
    blocked: asBlocked(obstacleTo(output)),
    permanent: false,
  };
}

export function exportDataset(request: ExportRequest, inputs: readonly Snapshot[], job: Job): Draft<ExportReceipt> {
  const { output, columns = [] } = request;
  refuse(obstacleTo(output));
  const manifest = isDataset(output)
    ? inTurn(output, job, () => readManifest(output, columns))
    : readManifest(output, columns);
  const survey = surveyDataset(request, inputs, manifest, job);

  const segments = requireAgreement(survey, output, job);

  return explaining(output, () => {
    mkdirSync(output, { recursive: true });
    using scratch = new ScratchFolder(output);
    const staged = stage(survey, output, scratch.path, job);
    const { rewritten, ...added } = inTurn(output, job, () => {
      const changes = join(scratch.path, 'changes');
      const change = gatherChange(
        survey,
        { ...staged, segments },
        readManifest(output, columns),
        [output, changes],
        job,
      );
      lastLook({ inputs }, job);

      applyChanges(output, changes, job);
      return change;
    });

    const files = [...Map.groupBy(staged.parts, ({ file }) => file)].map(([file, parts]) => ({
      ...file,
      rows: totalRows(parts),
      bytes: totalBytes(parts),
    }));
    const found = { ...summarise(request, { ...survey, files }), ...added };
    const place = `${counted(added.files.length, 'Parquet file')} in ${basename(resolve(output))} (${formatSize(found.bytes)})`;
    return {
      ...found,
      headline:
        found.rows > 0 ? `Added ${counted(found.rows, 'row')} as ${place}` : 'The dataset had every row already',
      summary: `${found.summary} ${EXACT_IN_PANDAS}`,
      notes: [...found.notes, ...notesOn(survey, rewritten)],
      outcome: isComplete(found) ? 'done' : 'incomplete',
      checks: added.files.length > 0 ? ['Each file’s footer counts the rows that were written'] : [],
    };
  });
}

function obstacleTo(output: string): CambiumError | undefined {
  if (exists(output) && !isFolder(output))
    return new CambiumError('conflict', `${output} is a file, and a dataset is a folder. Choose another name.`);
  const isInUse =
    isFolder(output) && explaining(output, () => readdirSync(output)).some((name) => !name.startsWith('.'));
  if (isInUse && !isDataset(output) && !exists(join(output, MANIFEST)))
    return new CambiumError('conflict', `The folder ${output} is not empty, and holds no dataset. Choose another.`);
  return folderObstacle(hostFolder(output));
}

function notesOn({ surveys, schemas }: DatasetSurvey, rewritten: number): Note[] {
  const notes: Note[] = [];
  const held = sum(surveys, ({ heldRows }) => heldRows);
  if (held > 0)
    notes.push(
      info('already-exported', `The dataset already has ${counted(held, 'row')} of these.`, 'None is written twice.'),
    );
  if (rewritten > 0)
    notes.push(
      info(
        'files-rewritten',
        `New columns mean rewriting ${counted(rewritten, 'earlier file')}.`,
        'They get those columns as nulls, so that a table has one schema.',
      ),
    );
  const numbered = [...schemas.touched.values()].flatMap(({ name, numbered: own }) =>
    own.map((column) => `${column} in ${name}`),
  );
  if (numbered.length > 0) {
    const detail = `A name that is taken, or has another type or meaning elsewhere, is numbered: ${listed(numbered, 3)}. columns.parquet lists them all.`;
    notes.push(info('columns-renamed', `${counted(numbered.length, 'column')} had to be numbered.`, detail));
  }
  return notes;
}
