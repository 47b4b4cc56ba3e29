// The calls that read signatures and signed notes, or choose whom to trust.

import { readRecording } from '../../operations/import/recordings.ts';
import { checkSignature } from '../../provenance/check.ts';
import { notesIn } from '../../provenance/notes.ts';
import { distrustKey, trustedKeys, trustKey } from '../../provenance/trust.ts';
import { verdictOn } from '../../provenance/verdict.ts';
import type { Handlers } from './handler.ts';

export const answers = {
  checkSignature: ({ file }, job) => checkSignature(file, job),
  notes: (request, job) => readRecording(request.file, job, (snapshot) => notesIn(snapshot, request)),
  trustedKeys,
  trustKey,
  distrustKey,
  verifyReceipt: verdictOn,
} satisfies Partial<Handlers>;
