// Lets a job read one of Rezolus's older files as if it were an archive, by converting it to a temporary one.

import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { v5 } from 'uuid';
import { digestOfFile } from '../../archive/disk.ts';
import { buildArchive } from '../../archive/edit.ts';
import { type Question, readArchive, readArchives } from '../../archive/read.ts';
import { ScratchFolder } from '../../archive/scratch.ts';
import { Snapshot } from '../../archive/snapshot.ts';
import { isKind } from '../../common/errors.ts';
import { wholeHole } from '../../contract/holes.ts';
import { type Kind, kindOf } from '../../importers/formats.ts';
import { Importing } from '../../importers/importing.ts';
import { isRecording, surveySources } from '../../importers/sources.ts';
import type { Job } from '../support/job.ts';
import { storeSources } from './survey.ts';

/** For the uuids that are derived from a file's content. */
export const UUID_NAMESPACE = '6f1d0c52-6a0e-4b0f-9d4e-2f3a8c5b7e19';

export async function readRecording<Answer>(file: string, job: Job, question: Question<Answer>): Promise<Answer> {
  const attempt = { hasOpened: false };
  try {
    return await readArchive(file, (snapshot) => {
      attempt.hasOpened = true;
      return question(snapshot);
    });
  } catch (error) {
    const kind = isKind(error, 'not-an-archive') && !attempt.hasOpened ? kindIfKnown(file) : undefined;
    if (kind === undefined || !isRecording(kind)) throw error;
    return readConverted(file, kind, job, question);
  }
}

export const readRecordings = <Answer>(
  files: readonly string[],
  job: Job,
  question: (snapshots: Snapshot[]) => Answer | Promise<Answer>,
): Promise<Answer> => readArchives(files, question, (file, ask) => readRecording(file, job, ask));

function kindIfKnown(file: string): Kind | undefined {
  try {
    return kindOf(file);
  } catch (error) {
    if (isKind(error, 'bad-input')) return undefined;
    throw error;
  }
}

async function readConverted<Answer>(
  path: string,
  kind: Parameters<typeof surveySources>[0][number]['kind'],
  job: Job,
  question: Question<Answer>,
): Promise<Answer> {
  // Its sources get the same uuids each time, so that combining or exporting it twice does not repeat its rows.
  const content = await digestOfFile(path, job.heed);

  using importing = new Importing({}, job);
  const sources = await surveySources([{ path, kind, operand: path }], importing);
  const lacking = importing.notes.map(({ title }) => wholeHole(title.replace(/\.$/, '')));
  using scratch = new ScratchFolder();
  return await buildArchive(join(scratch.path, 'converted'), path, 4, async (editor, db) => {
    await storeSources(editor, sources, (index) => v5(`${content} ${index}`, UUID_NAMESPACE));
    return question(new Snapshot(db, realpathSync(path), { layout: editor.layout, lacking }));
  });
}
