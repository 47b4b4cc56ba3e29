// A file of OpenMetrics text for each source, as `promtool tsdb create-blocks-from openmetrics` takes it.

import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getOrAdd, sum } from '../../../common/collections.ts';
import { overlap, spanOf } from '../../../common/span.ts';
import { counted, listed } from '../../../common/words.ts';
import type { Request } from '../../../contract/calls.ts';
import type { Note } from '../../../contract/reports.ts';
import { metricsIn } from '../../../metrics/catalog.ts';
import { keyOf } from '../../../metrics/series.ts';
import { metricKindOf } from '../../../metrics/series-stream.ts';
import { infoOf } from '../../../stream/outline.ts';
import type { Piece } from '../../../stream/piece.ts';
import type { Job } from '../../support/job.ts';
import { info, totalBytes, warning } from '../../support/reporting.ts';
import { FileNames } from '../file-names.ts';
import type { ExportSurvey } from '../survey.ts';
import { OpenMetricsNames, pairOf } from './openmetrics-names.ts';
import { millisecondsOf, OpenMetricsSeries } from './openmetrics-series.ts';
import * as selected from './sources.ts';
import { Spill } from './spill.ts';

const LAYOUT = 'One file per source';
const CHARACTERS_PER_WRITE = 2 ** 16;
/** For a plan's estimate: the length of a line, and how many of them a sample takes. */
const [LINE_BYTES, HISTOGRAM_LINES] = [100, 100];

export function openMetricsExport(survey: ExportSurvey, request: Request<'export'>, job: Job): selected.SeriesExport {
  const sources = selected.sourcesOf(survey, request);
  const streams = sources.map((chosen) => chosen.streams.map(({ series }) => series));
  const names = new OpenMetricsNames(metricsIn(streams, () => [survey.range]));
  const fileNames = new FileNames();
  const files = sources.map((chosen) => {
    const name = fileNames.nameFor(chosen.name);
    const hasTwin = sources.some((other) => other !== chosen && wouldMerge(chosen, other));
    const pairs = hasTwin ? [pairOf(names.extra.source, name)] : [];
    return { chosen, pairs, entry: selected.fileOf(`${name}.om`, chosen.source) };
  });
  const notes = notesOn(sources, names, files.filter(({ pairs }) => pairs.length > 0).length);

  return {
    plan() {
      const lines = sum(selected.scansOf(sources), ({ rows, schema }) => {
        const kinds = schema.columns.map((column) => infoOf(column).kind).filter((kind) => kind !== 'other');
        return rows * sum(kinds, (kind) => (kind === 'histogram' || kind === 'gaugeHistogram' ? HISTOGRAM_LINES : 1));
      });
      const entries = files.map(({ entry }) => entry);
      return { layout: LAYOUT, files: entries, bytes: lines * LINE_BYTES, droppedValues: 0, notes };
    },
    write(folder) {
      const advance = selected.pieceMeter(job, sources);
      const written = files.flatMap(({ chosen, pairs, entry }) => {
        using spill = new Spill<OpenMetricsSeries>(folder);
        const onPiece = ({ bytes }: Piece): void => advance(`Reading ${chosen.name}`, bytes);
        const all = chosen.streams.flatMap((stream) => gather(stream, names, pairs, spill, onPiece));
        if (all.length === 0) return [];
        const [path, numbered] = [join(folder, entry.path), tellApart(all, names.extra.series)];
        writeText(
          path,
          textOf(all, spill, (share) => job.step(`Writing ${entry.path}`, share)),
        );
        const file = { ...entry, rows: sum(all, ({ samples }) => samples), columns: all.length };
        return { file, all, numbered, bytes: statSync(path).size };
      });
      const crowded = written.flatMap(({ all }) => all.filter(({ dropped }) => dropped > 0));
      const numbered = written.flatMap((each) => each.numbered);
      return {
        layout: LAYOUT,
        files: written.map(({ file }) => file),
        bytes: totalBytes(written),
        droppedValues: sum(crowded, ({ dropped }) => dropped),
        notes: [...crowdedNotes(crowded), ...notes, ...numberedNotes(numbered, names)],
      };
    },
  };
}

/** Recordings of one host that follow each other are meant to be one series. */
function wouldMerge(...pair: [selected.ChosenSource, selected.ChosenSource]): boolean {
  const [a, b] = pair.map((each) => spanOf(selected.scansOf([each]).flatMap(({ pieces }) => pieces)));
  return (
    keyOf(pair[0].source.labels) === keyOf(pair[1].source.labels) && a !== undefined && b !== undefined && overlap(a, b)
  );
}

/** Returns the stream's series that have samples, which are then in the spill. */
function gather(
  { scan, series: stream }: selected.ChosenStream,
  names: OpenMetricsNames,
  sourcePairs: readonly string[],
  spill: Spill<OpenMetricsSeries>,
  onPiece: (piece: Piece) => void,
): OpenMetricsSeries[] {
  const found = new Map<string, OpenMetricsSeries>();
  for (const { columns, values, rows } of selected.storedBatches(scan, onPiece)) {
    const moments = rows.map((row) => ({ ...row, milliseconds: millisecondsOf(row.time) }));
    const byOccupant = Map.groupBy(moments, ({ occupant }) => occupant);
    for (const [place, column] of columns.entries()) {
      // A key whose values have several types may be a gauge in other pieces.
      const [kind, batch] = [column.isJson ? 'gauge' : metricKindOf(column), values[place]];
      const family = kind && names.familyOf(column.metric, kind);
      if (!family || !batch) continue;
      const id = selected.seriesIdOf(column);
      for (const [occupant, own] of byOccupant) {
        const pairs = (): string[] => [...names.pairsOf(stream.labelsOf(column, occupant)), ...sourcePairs];
        const series = getOrAdd(found, `${id} ${occupant}`, () => new OpenMetricsSeries(family, pairs(), column));
        spill.add(series, series.numbersOf(batch, own));
      }
    }
  }
  return [...found.values()].filter(({ samples }) => samples > 0);
}

/** Series may differ only in what Prometheus does not see, such as a task's identity. Returns those that got a number. */
function tellApart(all: readonly OpenMetricsSeries[], label: string): OpenMetricsSeries[] {
  const alike = Map.groupBy(all, ({ family, pairs }) => [family.name, ...pairs].join());
  return [...alike.values()].flatMap(([, ...later]) => {
    for (const [place, { pairs }] of later.entries()) pairs.push(pairOf(label, String(place + 2)));
    return later;
  });
}

/** Each family is together, and within it each series. */
function* textOf(
  all: readonly OpenMetricsSeries[],
  spill: Spill<OpenMetricsSeries>,
  onBlock: (share: number) => void,
): Generator<string> {
  let done = 0;
  for (const [{ heading }, members] of Map.groupBy(all, ({ family }) => family)) {
    yield heading;
    for (const series of members) {
      const share = done++ / all.length;
      yield* series.lines(spill.blocks(series).map((block) => (onBlock(share), block)));
    }
  }
  yield '# EOF\n';
}

function writeText(path: string, parts: Iterable<string>): void {
  let text = '';
  for (const part of parts) {
    if ((text += part).length < CHARACTERS_PER_WRITE) continue;
    appendFileSync(path, text);
    text = '';
  }
  appendFileSync(path, text, { flush: true });
}

const familiesOf = (some: readonly OpenMetricsSeries[]): string =>
  listed([...new Set(some.map(({ family }) => family.name))]);

function notesOn(sources: readonly selected.ChosenSource[], names: OpenMetricsNames, twins: number): Note[] {
  const rounding =
    'Times are rounded down, a series keeps its first sample in each millisecond, and integers above 2^53 lose their last digits.';
  const notes = [info('prometheus-precision', 'Prometheus keeps milliseconds and doubles.', rounding)];
  const others = selected.scansOf(sources).flatMap(({ schema }) => {
    const unmeasured = schema.columns.map(infoOf).filter(({ type }) => !/^([iuf]\d+|bool)$/.test(type));
    return unmeasured.flatMap(({ name, metric, kind }) =>
      kind === 'other' && !names.familyOf(metric, 'gauge') ? name : [],
    );
  });
  if (others.length > 0) {
    const detail = `It has no place for ${listed([...new Set(others)])}.`;
    notes.push(warning('not-series', 'OpenMetrics holds only numbers.', detail));
  }
  if (names.changes.length > 0) {
    const detail = `OpenMetrics has rules for names, which change ${listed(names.changes)}.`;
    notes.push(info('columns-renamed', `${counted(names.changes.length, 'name')} had to be changed.`, detail));
  }
  if (twins > 0) {
    const detail = `They overlap in time, so each gets the label ${names.extra.source}, with the name of its file.`;
    notes.push(info('series-told-apart', `${counted(twins, 'source')} have the same labels as another.`, detail));
  }
  return notes;
}

function crowdedNotes(crowded: readonly OpenMetricsSeries[]): Note[] {
  const count = sum(crowded, ({ dropped }) => dropped);
  const detail = `Each is in the same millisecond as the one before it, in ${familiesOf(crowded)}. They stay in the archive.`;
  return count > 0
    ? [warning('dropped-values', `${counted(count, 'sample is', 'samples are')} left out.`, detail)]
    : [];
}

function numberedNotes(numbered: readonly OpenMetricsSeries[], { extra }: OpenMetricsNames): Note[] {
  const title = `${counted(numbered.length, 'series has', 'series have')} the same labels as another.`;
  const detail = `The label ${extra.series} numbers them, in ${familiesOf(numbered)}.`;
  return numbered.length > 0 ? [info('series-told-apart', title, detail)] : [];
}
