// The operations that change what describes an archive, and touch no row.

import { z } from 'zod';
import { expect, name, newDocument, path, stringMap, text, time } from '../fields.ts';
import { COMMON_FLAGS, field, option, toggle } from '../flags.ts';
import { LIMITS } from '../limits.ts';
import type * as facts from '../facts.ts';
import { acceptChanges, file, operation, range, signable, sources } from './declaration.ts';

const event = z.strictObject({
  description: field(name, '--event <description>', 'add an event, at --at'),
  time: field(time, '--at <time>', "the event's time"),
  until: option(time, '--until <time>', 'its end, if it lasted'),
});

const pin = z.strictObject({
  reason: field(text, '--pin <reason>', 'hold --from to --to back from retention'),
  from: field(time, ...COMMON_FLAGS.from),
  to: range.to,
});

const documentChange = z.strictObject({
  file,
  kind: field(newDocument.shape.kind, '<kind>', "the document's kind"),
  name: field(name, '<name>', 'its name'),
  ifCurrent: field(newDocument.shape.ifCurrent, ...COMMON_FLAGS.ifCurrent, {
    spell: (uuid: string | null) => (uuid === null ? ['--if-absent'] : ['--if-current', uuid]),
  }),
  ...signable,
});

export const METADATA = {
  edit: operation<facts.EditPlan, facts.EditReceipt>()({
    command: {
      summary: "Change a source's labels, metadata, events or pins",
      example: 'run.dendro --event "deploy v2" --at start+5m',
    },
    request: z.strictObject({
      file,
      sources,
      labels: option(stringMap, '--label <key=value>', 'set a label'),
      removeLabels: option(z.array(text), '--remove-label <key>', 'remove a label'),
      metadata: option(stringMap, '--metadata <key=value>', 'set a metadata key'),
      removeMetadata: option(z.array(text), '--remove-metadata <key>', 'remove a metadata key'),
      event: event.optional(),
      unpin: toggle('--unpin', 'remove every pin'),
      pin: pin.optional(),
      ...signable,
      ...expect,
    }),
    locks: (request) => ({ changes: [request.file] }),
    breaksSignatureOf: 'changes',
  }),

  putDocument: operation<facts.DocumentPlan, facts.DocumentReceipt>()({
    command: { name: 'documents', action: 'put' },
    request: documentChange.extend({ schema: field(name, ...COMMON_FLAGS.bodySchema), body: newDocument.shape.body }),
    locks: (request) => ({ changes: [request.file] }),
    breaksSignatureOf: 'changes',
  }),

  deleteDocument: operation<facts.DocumentPlan, facts.DocumentReceipt>()({
    command: { name: 'documents', action: 'delete' },
    request: documentChange,
    locks: (request) => ({ changes: [request.file] }),
    breaksSignatureOf: 'changes',
  }),

  sign: operation<facts.SignPlan, facts.SignReceipt>()({
    command: {
      summary: 'Sign an archive or an export with your key, which is made on first use',
      example: 'run.dendro',
    },
    request: z.strictObject({
      file: field(path, '<path>', "the archive, or the export's folder"),
      acceptChanges,
      ...expect,
    }),
    locks: (request) => ({ changes: [request.file] }),
    takesEncoders: true,
  }),

  annotate: operation<facts.AnnotatePlan, facts.AnnotateReceipt>()({
    command: {
      summary: 'Add, change or delete a signed note on a range of time',
      example: 'run.dendro --to start+2m --text "warm-up"',
    },
    request: z
      .strictObject({
        file,
        id: option(name, '--id <id>', 'write a new version of this note'),
        text: option(name.max(LIMITS.noteCharacters), '--text <text>', 'what the note says'),
        ...range,
        delete: toggle('--delete', 'mark that note as deleted; its versions stay'),
      })
      .refine(
        (note) => note.id !== undefined || (note.text !== undefined && !note.delete),
        'give the text of a new note, or the id of one',
      ),
    locks: (request) => ({ changes: [request.file] }),
  }),
};
