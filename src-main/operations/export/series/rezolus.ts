// A standalone Rezolus recording for each source. It undoes what `importers/rezolus/parquet.ts` does.

import { join } from 'node:path';
import { type Field, Table } from '@uwdata/flechette';
import { MILLISECOND } from '../../../common/duration.ts';
import { CambiumError } from '../../../common/errors.ts';
import { hint } from '../../../common/hints.ts';
import { counted, listed } from '../../../common/words.ts';
import { sum } from '../../../common/collections.ts';
import type { Request } from '../../../contract/calls.ts';
import { REZOLUS_ENCODER } from '../../../contract/encoders.ts';
import { FORMAT_KEY, kindOf, WINDOW_BEGIN, WINDOW_WIDTH } from '../../../encoders/rezolus/columns.ts';
import { INTERVAL_KEY } from '../../../importers/rezolus/segments.ts';
import { metadataOf } from '../../../parquet/columns.ts';
import { hasSmallChunks, type Opened } from '../../../parquet/gather.ts';
import type { Mapping } from '../../../parquet/writer.ts';
import { usualInterval } from '../../../stream/interval.ts';
import type { Piece } from '../../../stream/piece.ts';
import type { Scan } from '../../../stream/scan.ts';
import type { Job } from '../../support/job.ts';
import { totalBytes, warning } from '../../support/reporting.ts';
import { FileNames } from '../file-names.ts';
import type { ExportSurvey } from '../survey.ts';
import { FileWriter } from '../write.ts';
import { WideTable } from './rezolus-table.ts';
import { type ChosenSource, fileOf, pieceMeter, scansOf, type SeriesExport, sourcesOf } from './sources.ts';

const LAYOUT = 'One recording per source';
/** These describe the archive, and would be untrue of the recording. */
const ARCHIVE_KEYS = /^(encoder$|writer_sessions$|cambium\.)/;

export function rezolusExport(survey: ExportSurvey, request: Request<'export'>, job: Job): SeriesExport {
  const foreign = survey.files.filter((file) => file.survey.encoder?.name !== REZOLUS_ENCODER);
  if (foreign.length > 0) {
    const cause = `Rezolus did not record ${listed([...new Set(foreign.map((file) => file.survey.source.name))])}`;
    const advice = `Choose other sources${hint({ field: 'sources' })}, or another format${hint({ field: 'format' })}`;
    throw new CambiumError('usage', `${cause}, and its recordings hold nothing else. ${advice}.`);
  }
  const [sources, names] = [sourcesOf(survey, request), new FileNames()];
  const files = sources.map((chosen) => {
    const entry = fileOf(`${names.nameFor(chosen.name)}.parquet`, chosen.source);
    return { chosen, entry, table: new WideTable(chosen.streams) };
  });
  const renamed = [...new Set(files.flatMap(({ table }) => table.renamed))];
  const detail = `A recording holds a histogram with one layout of buckets, so a later layout gets a name of its own: ${listed(renamed)}.`;
  const notes = renamed.length > 0 ? [warning('columns-renamed', 'A histogram changes its buckets.', detail)] : [];

  return {
    plan() {
      const entries = files.map(({ entry }) => entry);
      return { layout: LAYOUT, files: entries, bytes: totalBytes(scansOf(sources)), droppedValues: 0, notes };
    },
    write(folder) {
      const advance = pieceMeter(job, sources);
      const written = files.map(({ chosen, entry, table }) => {
        const onPiece = ({ bytes }: Piece): void => advance(`Writing ${entry.path}`, bytes);
        const stored = table.storedAs && withoutAddedWindows(table.storedAs);
        const fields = (stored?.fields ?? table.fields).map(withStandaloneType);
        using writer = new FileWriter(join(folder, entry.path), 'parquet', keysOf(chosen, fields));
        const tables = stored
          ? stored.scan.tables(onPiece, (whole: Opened, places: Mapping['places']) => {
              const mapping = { fields, places: places.slice(0, fields.length) };
              return !request.smallest && !hasSmallChunks(whole.footer) && writer.copy(whole, mapping);
            })
          : table.tables(onPiece);
        for (const { children } of tables) writer.add(new Table({ fields }, children.slice(0, fields.length)));
        const { rows, bytes } = writer.finish();
        return { file: { ...entry, rows, columns: fields.length }, bytes };
      });
      const droppedValues = sum(files, ({ table }) => table.droppedValues);
      const title = `${counted(droppedValues, 'value is', 'values are')} left out.`;
      const cause = 'Each repeats a time of its series, or is of an occupant that its segment does not list.';
      return {
        layout: LAYOUT,
        files: written.flatMap(({ file }) => (file.rows > 0 ? file : [])),
        bytes: totalBytes(written),
        droppedValues,
        notes: droppedValues > 0 ? [warning('dropped-values', title, cause), ...notes] : notes,
      };
    },
  };
}

/** A conversion makes the last two columns from `duration`, and will do so again. */
function withoutAddedWindows(scan: Scan): { scan: Scan; fields: Field[] } {
  const { fields } = scan.schema;
  const [begin, width] = fields.slice(-2).map(({ name }) => name);
  const areAdded = begin === WINDOW_BEGIN && width === WINDOW_WIDTH && fields.some(({ name }) => name === 'duration');
  return { scan, fields: areAdded ? fields.slice(0, -2) : fields };
}

/** Every release of Rezolus knows a histogram by this type. */
function withStandaloneType(field: Field): Field {
  const metadata = new Map(metadataOf(field));
  const isRenamed = metadata.get('metric_type') === 'counter_histogram';
  return isRenamed ? { ...field, metadata: metadata.set('metric_type', 'histogram') } : field;
}

function keysOf(chosen: ChosenSource, fields: readonly Field[]): Map<string, string> {
  const keys = new Map([...chosen.source.metadata].filter(([key]) => !ARCHIVE_KEYS.test(key)));
  if (keys.get('producer_version') === keys.get('version')) keys.delete('producer_version');
  if (fields.some((field) => kindOf(field) === 'gaugeHistogram')) keys.set(FORMAT_KEY, '2');
  return keys.has(INTERVAL_KEY) ? keys : keys.set(INTERVAL_KEY, String(intervalOf(scansOf([chosen]))));
}

/** That of the stream which is sampled most often, in milliseconds. */
function intervalOf(scans: readonly Scan[]): number {
  const intervals = scans.map(({ reader }) => Number(usualInterval(reader.runs)) / Number(MILLISECOND)).filter(Boolean);
  return intervals.length > 0 ? Math.max(1, Math.round(Math.min(...intervals))) : 1000;
}
