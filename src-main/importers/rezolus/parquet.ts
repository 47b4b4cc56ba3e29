// A standalone Parquet recording: one source with one stream.

import { field, int64, type Table, uint64 } from '@uwdata/flechette';
import { RawFile } from '../../archive/pages/raw-file.ts';
import { readThinned, withThinned } from '../../archive/thinned-record.ts';
import { sum } from '../../common/collections.ts';
import {
  FORMAT_KEY,
  INTERVAL_KEY,
  LAYOUT_KEY,
  TIMESTAMP,
  WINDOW_BEGIN,
  WINDOW_WIDTH,
} from '../../encoders/rezolus/columns.ts';
import { isUint64, metadataOf, tableOf } from '../../parquet/columns.ts';
import { ParquetReader } from '../../parquet/reader.ts';
import { badInput, type Importing, type IncomingSource, readingInput } from '../importing.ts';
import { storeOldFile, streamOf, surveyOldFile, withProducerVersion } from './segments.ts';

/** A question holds a whole segment in memory. */
const LARGEST_GROUP = 100e6;

/** A long table is none: it means nothing without its occupants. */
export function isRezolusRecording(reader: ParquetReader): boolean {
  const { keys, schemaKey } = reader.footer;
  if (schemaKey === undefined || keys.get(LAYOUT_KEY) === 'long') return false;
  const fields = reader.fields();
  const hasTimestamp = fields.some(({ name, type }) => name === TIMESTAMP && isUint64(type));
  return hasTimestamp && fields.some((each) => metadataOf(each).has('metric_type'));
}

export function standaloneRecording(path: string, importing: Importing): IncomingSource[] {
  using raw = new RawFile(path);
  const reader = readingInput(path, () => new ParquetReader(raw));
  const groups = reader.footer.groups.filter(({ rows }) => rows > 0);
  const keepsGroups =
    importing.choices.isForLooking === true &&
    groups.every(({ chunks }) => sum(chunks, ({ length }) => length) < LARGEST_GROUP);
  const { parts } = readingInput(path, () => surveyOldFile(path, reader, keepsGroups));
  const stream = streamOf(importing.choices.stream ?? 'parquet', [{ name: path, reader, parts }]);
  if (!stream) throw badInput(path, 'has no rows');
  const thinned = readThinned(reader.footer.keys).map((span) => ({ ...span, stream: stream.name }));
  const metadata = withThinned(withProducerVersion(reader.footer.keys), thinned);
  metadata.delete(FORMAT_KEY);
  const keys = new Map([[INTERVAL_KEY, metadata.get(INTERVAL_KEY) ?? '1000']]);
  return [
    {
      record: { labels: new Map(), metadata, complete: true, clockAnchor: stream.first },
      streams: [stream],
      store(editor, sourceId) {
        // A folder may have more recordings than a process may hold open.
        using again = new RawFile(path);
        const file = { name: path, reader: new ParquetReader(again), parts };
        const key = { sourceId, stream: stream.name };
        if (!keepsGroups) {
          storeOldFile(file, keys, [editor, key], importing, withWindows);
          return;
        }
        for (const [place, part] of parts.entries())
          for (const bytes of file.reader.rowGroups(undefined, groups.slice(place, place + 1)))
            editor.addSegment(key, { ...part, bytes });
      },
    },
  ];
}

/** How long a sample took was once a column of its own. */
function withWindows(table: Table): Table {
  const { fields } = table.schema;
  const index = fields.findIndex(({ name, type }) => name === 'duration' && isUint64(type));
  if (index < 0 || fields.some(({ name }) => name === WINDOW_BEGIN || name === WINDOW_WIDTH)) return table;
  const widths = [...(table.getChildAt(index) as Iterable<bigint | null>)];
  return tableOf(
    [
      ...fields.map((each, place) => ({ field: each, values: table.getChildAt(place) })),
      { field: field(WINDOW_BEGIN, int64()), values: widths.map((width) => (width === null ? null : 0n)) },
      { field: field(WINDOW_WIDTH, uint64()), values: widths },
    ],
    table.numRows,
  );
}
