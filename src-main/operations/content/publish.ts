// What a trim and a combine share: joined sources and documents become a new archive.

import { basename } from 'node:path';
import { buildArchive } from '../../archive/edit.ts';
import { whileFlushing } from '../../archive/flushing.ts';
import type { SourceRecord } from '../../archive/records.ts';
import { KNOWN_TABLES, type SchemaVersion } from '../../archive/schema.ts';
import { SegmentCopier } from '../../archive/segment-copier.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { refuse } from '../../common/errors.ts';
import { listed } from '../../common/words.ts';
import type { DocumentRevision } from '../../contract/catalog.ts';
import type { Note, Report } from '../../contract/reports.ts';
import { placeOf } from '../../stream/losses.ts';
import { hiddenRecords } from '../../stream/structure.ts';
import { type Job, meter } from '../support/job.ts';
import { publishArchive, type Published, type Target } from '../support/new-archive.ts';
import { totalBytes, warning } from '../support/reporting.ts';
import { totalsOf } from './excerpt.ts';
import type { Joined } from './join.ts';
import { copiedDamageNotes } from './notes.ts';
import { storeJoined } from './store.ts';

export interface NewSource extends Joined {
  record: SourceRecord;
}

export interface Contents {
  schema: SchemaVersion;
  sources: readonly NewSource[];
  revisions: Iterable<DocumentRevision>;
}

export const schemaFor = (inputs: readonly Snapshot[]): SchemaVersion =>
  inputs.some(({ layout }) => layout.version === 5) ? 5 : 4;

export const LACKING = 'They stay in the original, but the new archive lacks them.';

/** `notes` name the damage that it has copied. */
export async function publishContents(
  target: Target,
  { schema, sources, revisions }: Contents,
  job: Job,
): Promise<Published & { notes: Note[] }> {
  for (const input of new Set(sources.flatMap(({ copies }) => copies.map(({ snapshot }) => snapshot))))
    refuse(hiddenRecords(input));
  const advance = meter(job, totalBytes(streamsOfJoined(sources)));
  let notes: Note[] = [];
  const published = await publishArchive(target, job, (temporary) =>
    whileFlushing(target.output, (onWritten) =>
      buildArchive(temporary, target.output, schema, (editor, db) => {
        const copier = new SegmentCopier(db, editor.layout);
        const onStored = (step: string, bytes: number): void => {
          advance(step, bytes);
          onWritten(temporary, bytes);
        };
        notes = copiedDamageNotes(
          sources.flatMap((source) => storeJoined(editor, source, source.record, onStored, copier)),
        );
        for (const revision of revisions) editor.documents.add(revision);
      }),
    ),
  );
  return { ...published, notes };
}

/** Each stream is placed in the first copy that has it. */
export function streamsOfJoined(sources: readonly Joined[]): Report['streams'] {
  return sources.flatMap(({ copies, streams }) =>
    [...streams].flatMap(([name, stream]) => {
      const copy = copies.find((each) => each.streams.has(name));
      const totals = totalsOf(stream);
      return copy && totals ? { ...placeOf(copy.snapshot, copy.source, name), ...totals } : [];
    }),
  );
}

export function unknownTableNotes(inputs: readonly Snapshot[]): Note[] {
  return inputs.flatMap(({ file, layout }) => {
    const tables = [...layout.tables.difference(KNOWN_TABLES)];
    const detail = `Cambium does not know these tables, and does not copy them: ${listed(tables)}.`;
    return tables.length > 0 ? warning('tables-left-out', `Part of ${basename(file)} is left out.`, detail) : [];
  });
}
