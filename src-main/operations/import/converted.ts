// Converts one of Rezolus's older files to an archive, for questions to read.

import type { Conversion } from '../../archive/converted.ts';
import { digestOfFile } from '../../archive/disk.ts';
import { isKind } from '../../common/errors.ts';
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

export async function convert(path: string, kind: RecordingKind, conversion: Conversion, job: Job): Promise<void> {
  // Its sources get the same uuids each time, so that combining or exporting it twice does not repeat its rows.
  const content = await digestOfFile(path, job.throwIfCancelled);

  using importing = new Importing({ isForLooking: conversion.isForLooking }, job);
  const sources = await surveySources([{ path, kind, operand: path }], importing);
  // Damage that only storing finds is for the question to meet.
  const lacking = importing.notes.map(({ title }) => title.replace(/\.$/, ''));
  const uuidOf = (index: number): string => uuidDerivedFrom(`${content} ${index}`);
  await conversion.build((editor) => storeSources(editor, sources, uuidOf), lacking);
}
