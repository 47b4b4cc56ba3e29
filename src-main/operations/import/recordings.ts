// Lets a job read one of Rezolus's older files as if it were an archive.

import assert from 'node:assert';
import { Conversion } from '../../archive/converted.ts';
import { identityOf } from '../../archive/disk.ts';
import { type Question, readArchive, readArchives } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { isKind } from '../../common/errors.ts';
import { ArchiveReader } from '../../queries/archive-reader.ts';
import type { Job } from '../support/job.ts';

export async function readRecording<Answer>(
  file: string,
  job: Job,
  question: Question<Answer>,
  isForLooking = true,
): Promise<Answer> {
  const conversion = new Conversion(file, isForLooking);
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

/** For a job that copies their segments. */
export const readConverted: typeof readRecordings = (files, job, question) =>
  readArchives(files, question, (file, ask) => readRecording(file, job, ask, false));

/** The two sides of a comparison, which may be one file. */
export function readPair<Answer>(
  { file, other = file }: { file: string; other?: string },
  job: Job,
  question: (archives: [ArchiveReader, ArchiveReader]) => Answer | Promise<Answer>,
): Promise<Answer> {
  const isOne = (identityOf(file) ?? file) === (identityOf(other) ?? other);
  return readRecordings(isOne ? [file] : [file, other], job, (snapshots) => {
    const [a, b = a] = ArchiveReader.ofAll(snapshots, job);
    assert(a && b);
    return question([a, b]);
  });
}
