// Converts one of Rezolus's older files to a temporary archive, for a question to read.

import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { digestOfFile } from '../../archive/disk.ts';
import { buildArchive } from '../../archive/edit.ts';
import type { Question } from '../../archive/read.ts';
import { ScratchFolder } from '../../archive/scratch.ts';
import { Snapshot } from '../../archive/snapshot.ts';
import { isKind } from '../../common/errors.ts';
import { wholeHole } from '../../contract/holes.ts';
import { kindOf } from '../../importers/formats.ts';
import { Importing } from '../../importers/importing.ts';
import { isRecording, surveySources } from '../../importers/sources.ts';
import { uuidDerivedFrom } from '../support/derived-uuid.ts';
import type { Job } from '../support/job.ts';
import { storeSources } from './survey.ts';

type RecordingKind = Parameters<typeof surveySources>[0][number]['kind'];

/** Undefined for any other file. */
export function recordingKindOf(file: string): RecordingKind | undefined {
  try {
    const kind = kindOf(file);
    return isRecording(kind) ? kind : undefined;
  } catch (error) {
    if (isKind(error, 'bad-input')) return undefined;
    throw error;
  }
}

export async function readConverted<Answer>(
  path: string,
  kind: RecordingKind,
  job: Job,
  question: Question<Answer>,
): Promise<Answer> {
  // Its sources get the same uuids each time, so that combining or exporting it twice does not repeat its rows.
  const content = await digestOfFile(path, job.throwIfCancelled);

  using importing = new Importing({}, job);
  const sources = await surveySources([{ path, kind, operand: path }], importing);
  // Damage that only storing finds is for the question to meet.
  const lacking = importing.notes.map(({ title }) => wholeHole(title.replace(/\.$/, '')));
  using scratch = new ScratchFolder();
  return await buildArchive(join(scratch.path, 'converted'), path, 4, async (editor, db) => {
    await storeSources(editor, sources, (index) => uuidDerivedFrom(`${content} ${index}`));
    return question(new Snapshot(db, realpathSync(path), { layout: editor.layout, lacking }));
  });
}
