// `.rez` version 3: SQLite with an archive's shape under other names. Segments and rows are copied as they are.

import type { Connection } from '../../archive/connection.ts';
import type { Editor } from '../../archive/editor.ts';
import { tablesOf } from '../../archive/foreign.ts';
import type { CallerRow, ClockOffset, Segment, StreamRow } from '../../archive/records.ts';
import type { Stored } from '../../archive/sql.ts';
import { readStringMap } from '../../archive/string-map.ts';
import { isUnreadable } from '../../common/errors.ts';
import { formatSpan } from '../../common/time-format.ts';
import { rewriting } from '../../encoders/rezolus/rewriting.ts';
import { decode, readFields } from '../../parquet/codec.ts';
import { frameFault, readFooter } from '../../parquet/footer.ts';
import { badInput, type Importing, type IncomingSource, type IncomingStream, readingInput } from '../importing.ts';
import { withProducerVersion } from './segments.ts';

/** The table keeps rows that a segment already covers. */
const LIVE_ROWS = `wal AS w WHERE recording_id = ? AND ts > ifnull(
  (SELECT max(last_ts) FROM segments AS s WHERE s.recording_id = w.recording_id AND s.sampler = w.sampler), -1)`;

interface StoredRecording {
  id: bigint;
  labels: string;
  metadata: string;
  complete: bigint;
  clockAnchor: bigint;
}

export function sqliteRecordings(path: string, importing: Importing): IncomingSource[] {
  const db = importing.holdDatabase(path);
  const mapOf = (text: string): Map<string, string> => {
    const map = readStringMap(text);
    if (map) return map;
    throw badInput(path, 'has labels or metadata that are not a JSON object of strings');
  };
  return readingInput(path, () =>
    db
      .all<StoredRecording>(
        `SELECT id, CAST(labels AS TEXT) AS labels, CAST(metadata AS TEXT) AS metadata, complete,
           CAST(ifnull(clock_anchor_wall_ns, 0) AS INTEGER) AS clockAnchor FROM recordings ORDER BY id`,
      )
      .map(({ id, labels, metadata, complete, clockAnchor }) => ({
        record: {
          labels: mapOf(labels),
          metadata: withProducerVersion(mapOf(metadata)),
          complete: complete !== 0n,
          clockAnchor,
        },
        streams: streamsOf(db, id),
        store: (editor, sourceId) => readingInput(path, () => copy(db, id, editor, sourceId, importing)),
      })),
  );
}

function streamsOf(db: Connection, id: bigint): IncomingStream[] {
  const streams = db.all<Stored<IncomingStream>>(
    `SELECT sampler AS name, sum(rows) AS rows, sum(bytes) AS bytes, min(first_ts) AS first, max(last_ts) AS last FROM (
       SELECT sampler, rows, length(bytes) AS bytes, first_ts, last_ts FROM segments WHERE recording_id = ?
       UNION ALL SELECT sampler, 1, length(row), ts, ts FROM ${LIVE_ROWS}) GROUP BY sampler`,
    id,
    id,
  );
  return streams.map((stream) => ({ ...stream, rows: Number(stream.rows), bytes: Number(stream.bytes) }));
}

function copy(db: Connection, id: bigint, editor: Editor, sourceId: number, importing: Importing): void {
  const total = Number(db.value('SELECT count(*) FROM segments WHERE recording_id = ?', id));
  let done = 0;
  for (const { stream, seq, ...stored } of db.each<Stored<Segment> & { stream: string; seq: bigint }>(
    `SELECT sampler AS stream, seq, rows, first_ts AS first, last_ts AS last, CAST(bytes AS BLOB) AS bytes
     FROM segments WHERE recording_id = ? ORDER BY sampler, seq`,
    id,
  )) {
    importing.step(`Copying ${stream}`, done++ / total);
    const fault = frameFault(stored.bytes);
    if (fault !== undefined) {
      const detail = `The segment from ${formatSpan(stored)} UTC is copied as it is, though ${fault}. Recover sets it aside.`;
      importing.note('warning', 'damage-copied', `${stream} has a damaged segment.`, detail);
    }
    const segment = { ...stored, rows: Number(stored.rows), index: indexOf(stream, stored.bytes) };
    editor.addSegment({ sourceId, stream }, segment, Number(seq));
  }
  const rows = `SELECT sampler AS stream, ts, wall_offset AS wallOffset, CAST(row AS BLOB) AS bytes FROM ${LIVE_ROWS}`;
  for (const row of db.each<StreamRow>(rows, id)) editor.addRows(sourceId, [row]);
  const offsets = 'SELECT ts, offset_ns AS offset FROM clock_offsets WHERE recording_id = ? ORDER BY ts';
  for (const offset of db.each<ClockOffset>(offsets, id)) editor.addClockOffset(sourceId, offset);
  if (!tablesOf(db).has('caller_rows')) return;
  const entries =
    'SELECT stream, ts, CAST(blob AS BLOB) AS bytes FROM caller_rows WHERE recording_id = ? ORDER BY ts, seq';
  for (const { stream, ...entry } of db.each<CallerRow & { stream: string }>(entries, id))
    editor.callerStore.add({ sourceId, stream }, entry);
}

/** A segment that cannot be read is copied all the same, for Verify to report. */
function indexOf(stream: string, segment: Uint8Array): Uint8Array | undefined {
  try {
    const { keys } = readFooter(segment);
    return rewriting.derive(stream, { fields: readFields(segment), tables: () => decode(segment) }, keys).index;
  } catch (error) {
    if (isUnreadable(error)) return undefined;
    throw error;
  }
}
