// Lets a job read one of Rezolus's older files as if it were an archive.

import { Conversion } from '../../archive/converted.ts';
import { type Question, readArchive, readArchives } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { isKind } from '../../common/errors.ts';
import type { Job } from '../support/job.ts';

export async function readRecording<Answer>(file: string, job: Job, question: Question<Answer>): Promise<Answer> {
  const conversion = new Conversion(file);
  if (conversion.exists) return conversion.read(question);
  const attempt = { hasOpened: false };
  try {
    return await readArchive(file, (snapshot) => {
      attempt.hasOpened = true;
      return question(snapshot);
    });
  } catch (error) {
    if (!isKind(error, 'not-an-archive') || attempt.hasOpened) throw error;
    // This loads every importer, which reading an archive should not wait for.
    const { convert, recordingKindOf } = await import('./converted.ts');
    const kind = recordingKindOf(file);
    if (kind === undefined) throw error;
    await convert(file, kind, conversion, job);
    return conversion.read(question);
  }
}

export const readRecordings = <Answer>(
  files: readonly string[],
  job: Job,
  question: (snapshots: Snapshot[]) => Answer | Promise<Answer>,
): Promise<Answer> => readArchives(files, question, (file, ask) => readRecording(file, job, ask));
