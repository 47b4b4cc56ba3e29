// A standalone Rezolus recording for each source.

import { join } from 'node:path';
import { Table } from '@uwdata/flechette';
import { withThinned } from '../../../archive/thinned-record.ts';
import { ascending, sum } from '../../../common/collections.ts';
import { MILLISECOND } from '../../../common/duration.ts';
import { CambiumError } from '../../../common/errors.ts';
import { hint } from '../../../common/hints.ts';
import { clipped, spanOf, without } from '../../../common/span.ts';
import { counted, listed } from '../../../common/words.ts';
import type { Request } from '../../../contract/calls.ts';
import type { Thinned } from '../../../contract/catalog.ts';
import { thinnedOf } from '../../../contract/totals.ts';
import type { FileKeys } from '../../../encoders/module.ts';
import type { Opened } from '../../../parquet/gather.ts';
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
import { fileOf, pieceMeter, scansOf, type SeriesExport, sourcesOf } from './sources.ts';

const LAYOUT = 'One recording per source';

export function rezolusExport(survey: ExportSurvey, request: Request<'export'>, job: Job): SeriesExport {
  const [sources, names] = [sourcesOf(survey, request), new FileNames()];
  const files = sources.map((chosen) => {
    const entry = fileOf(`${names.nameFor(chosen.name)}.parquet`, chosen.source);
    const standalone = chosen.streams[0]?.scan.encoder?.standalone;
    if (!standalone) throw notRecordedByRezolus(chosen.name);
    return { chosen, entry, standalone, table: new WideTable(chosen.streams, standalone) };
  });
  const renamed = [...new Set(files.flatMap(({ table }) => table.columns.renamed))];
  const detail = `A recording holds a histogram with one layout of buckets, so a later layout gets a name of its own: ${listed(renamed)}.`;
  const notes = renamed.length > 0 ? [warning('columns-renamed', 'A histogram changes its buckets.', detail)] : [];

  return {
    plan() {
      const entries = files.map(({ entry }) => entry);
      return { layout: LAYOUT, files: entries, bytes: totalBytes(scansOf(sources)), droppedValues: 0, notes };
    },
    write(folder) {
      const advance = pieceMeter(job, sources);
      const written = files.map(({ chosen, entry, standalone, table }) => {
        const onPiece = ({ bytes }: Piece): void => advance(`Writing ${entry.path}`, bytes);
        const { storedAs: scan } = table;
        const fields = standalone.writtenFields(scan?.schema.fields ?? table.columns.fields);
        const scans = scansOf([chosen]);
        const keys = sayingThinned(standalone.keysOf(chosen.source.metadata, fields, intervalOf(scans)), scans);
        using writer = new FileWriter(join(folder, entry.path), 'parquet', keys);
        const copy = (whole: Opened, places: Mapping['places']): boolean =>
          writer.take(whole, { fields, places: places.slice(0, fields.length) }, request.smallest);
        const tables = scan ? scan.tables(onPiece, copy) : table.tables(onPiece);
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

function notRecordedByRezolus(source: string): CambiumError {
  const advice = `Choose other sources${hint({ field: 'sources' })}, or another format${hint({ field: 'format' })}`;
  return new CambiumError(
    'usage',
    `Rezolus did not record ${source}, and its recordings hold nothing else. ${advice}.`,
  );
}

/** Both Rezolus and Cambium would otherwise take thinned time for gaps, and give no rates there. */
function sayingThinned(keys: FileKeys, scans: readonly Scan[]): FileKeys {
  const spans = scans
    .flatMap(({ reader, pieces }) =>
      thinnedOf(reader.source, reader.stream.name).flatMap((span) => clipped(span, spanOf(pieces))),
    )
    .sort((a, b) => ascending(b.every, a.every) || ascending(a.first - a.last, b.first - b.last));
  const [coarsest] = spans;
  if (!coarsest) return keys;
  const apart = spans.reduce<Thinned[]>((taken, span) => [...taken, ...without({ ...span, stream: '' }, taken)], []);
  return withThinned(scans[0]?.encoder?.thinnedKeys?.(keys, coarsest.every) ?? keys, apart);
}

/** That of the stream which is sampled most often, in milliseconds. */
function intervalOf(scans: readonly Scan[]): number {
  const intervals = scans
    .map(
      ({ reader }) =>
        Number(usualInterval(reader.runs, thinnedOf(reader.source, reader.stream.name))) / Number(MILLISECOND),
    )
    .filter(Boolean);
  return intervals.length > 0 ? Math.max(1, Math.round(Math.min(...intervals))) : 1000;
}
