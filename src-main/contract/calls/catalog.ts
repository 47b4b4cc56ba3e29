// Questions about an archive that decode no row.

import { z } from 'zod';
import {
  type ArchiveInfo,
  BYTES_FORMATS,
  type CallerName,
  type CallerPage,
  type DocumentRevision,
  type HistoryEntry,
  type Reading,
  type Timeline,
} from '../catalog.ts';
import { documentName, file, flag, path, patterns, range, selection } from '../fields.ts';
import type { ArchiveSummary, LastMaintenance, ListedArchive } from '../maintenance.ts';

export const requests = {
  info: selection.extend(file),
  timeline: z.strictObject(file),
  pulse: z.strictObject(file),
  callerNames: z.strictObject({ ...file, ...range, sources: patterns }),
  callerEntries: z.strictObject({
    ...file,
    ...range,
    sources: patterns,
    name: z.string(),
    format: z.enum(BYTES_FORMATS).optional(),
    page: z.string().optional(),
  }),
  segmentIndex: z.strictObject({ ...file, sourceId: z.int(), stream: z.string(), seq: z.int() }),
  readings: z.strictObject({ bytes: z.instanceof(Uint8Array<ArrayBufferLike>) }),
  documents: z.strictObject({ ...file, kind: z.string().optional(), withDeleted: flag }),
  documentHistory: documentName.extend(file),
  folder: z.strictObject({ path, recursive: flag, withoutCold: flag, withRecordings: flag }),
  folderPulse: z.strictObject({ path }),
  summaries: z.strictObject({ inputs: z.array(path) }),
  importable: z.strictObject({ inputs: z.array(path) }),
  encoderVersions: z.strictObject({}),
};

export interface Results {
  info: ArchiveInfo;
  timeline: Timeline;
  /** Tells whether the timeline is stale. It opens nothing, so it is cheap to poll. */
  pulse: Pick<Timeline, 'revision' | 'inUse'> & { positionsRevision: string | null };
  callerNames: CallerName[];
  callerEntries: CallerPage;
  segmentIndex: Uint8Array | null;
  /** In each format that can read the bytes, the likeliest first. */
  readings: Reading[];
  documents: DocumentRevision[];
  documentHistory: HistoryEntry[];
  /** The archives in a folder, or null if the path is not one. */
  folder: string[] | null;
  /** Of a folder and its subfolders. It tells which summaries are stale, and reads no catalog. */
  folderPulse: { archives: ListedArchive[]; recordings: number; maintained: LastMaintenance | null };
  summaries: ArchiveSummary[];
  /** Whether each is something to import rather than to open. */
  importable: boolean;
  /** Of the encoders that came with the call. */
  encoderVersions: (string | null)[];
}
