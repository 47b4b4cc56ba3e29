// A tidy table for each expression, with the answers of every source.

import { join } from 'node:path';
import { Type } from '@uwdata/flechette';
import { getOrAdd, sum } from '../../../common/collections.ts';
import { toStep } from '../../../common/duration.ts';
import { Misplaced } from '../../../common/promql/errors.ts';
import { counted, listed } from '../../../common/words.ts';
import type { Request } from '../../../contract/calls.ts';
import type { ExportedFile, TableFormat } from '../../../contract/exports.ts';
import { commonUnit, keyOf, type Series } from '../../../metrics/series.ts';
import { shownLabels } from '../../../metrics/series-stream.ts';
import { type Extent, LongEvaluation, type Stretch } from '../../../metrics/long-evaluation.ts';
import type { Job } from '../../support/job.ts';
import { info, totalBytes, totalRows } from '../../support/reporting.ts';
import { FileNames } from '../file-names.ts';
import type { ExportSurvey } from '../survey.ts';
import { type Answer, pointsOf, writeAnswers } from './answer-table.ts';
import { blaming, type Question, questionsOf } from './questions.ts';
import { type ChosenSource, fileOf, scansOf, type SeriesExport, sourcesOf } from './sources.ts';
import { Spill } from './spill.ts';

const LAYOUT = { layout: 'One table per query, with a row for each time and series', droppedValues: 0 };
/** For a plan's estimate. */
const POINT_BYTES = { parquet: 10, csv: 80, jsonl: 160 };
/** About how many of a histogram's buckets change from one sample to the next. */
const HISTOGRAM_VALUES = 32;

interface AnswerTable {
  question: Question;
  path: string;
  /** By source and series. */
  answers: Map<string, Answer>;
}

export function answersExport(
  survey: ExportSurvey,
  request: Request<'export'> & { format: TableFormat },
  job: Job,
): SeriesExport {
  const [{ range }, { format }, names] = [survey, request, new FileNames()];
  const step = request.step === undefined ? undefined : toStep(request.step);
  const sources = sourcesOf(survey, request);
  const tables = questionsOf(request, sources, range).map((question): AnswerTable => {
    return { question, path: `${names.nameFor(question.name)}.${format}`, answers: new Map() };
  });
  const entryOf = ({ question: { name, text }, path, answers }: AnswerTable): ExportedFile => ({
    ...fileOf(path),
    query: { name, expression: text, unit: commonUnit([...answers.values()]) },
  });

  return {
    plan() {
      const rows = totalRows(scansOf(sources)) / Math.max(1, scansOf(sources).length);
      const series = sum(tables, ({ question }) => question.metric?.series ?? sources.length);
      return {
        ...LAYOUT,
        files: tables.map(entryOf),
        bytes: Math.round(rows * series * POINT_BYTES[format]),
        notes: [],
      };
    },
    write(folder) {
      using spill = new Spill<Answer>(folder);
      const expressions = tables.map(({ question }) => question.expression);
      for (const chosen of sources) {
        const evaluation = new LongEvaluation({ ...partsOf(chosen), range, step }, job.throwIfCancelled);
        for (const { question } of tables) blaming(question, () => evaluation.rank(question.expression));
        evaluation.forEachStretch(expressions, (stretch) => {
          for (const table of tables) gather(table, stretch, chosen.name, spill);
        });
      }
      const { filled = [], empty = [] } = Object.groupBy(tables, ({ answers }) => (answers.size ? 'filled' : 'empty'));
      const written = filled.map((table, place) => {
        const onBatch = (): void => job.step(`Writing ${table.path}`, place / filled.length);
        const file = { path: join(folder, table.path), format };
        const { bytes, ...counts } = writeAnswers(file, [...table.answers.values()], spill, onBatch);
        return { file: { ...entryOf(table), ...counts }, bytes };
      });
      const title = `${counted(empty.length, 'query has', 'queries have')} no point in this selection.`;
      const detail = `There is no file for ${listed(empty.map(({ question }) => question.name))}.`;
      const notes = empty.length > 0 ? [info('no-answer', title, detail)] : [];
      return { ...LAYOUT, files: written.map(({ file }) => file), bytes: totalBytes(written), notes };
    },
  };
}

function partsOf({ streams }: ChosenSource): Pick<Extent, 'streams' | 'pieces'> {
  return {
    streams: streams.map(({ series }) => series),
    pieces: streams.flatMap(({ scan: { pieces, rows, schema } }) => {
      // A row of a long table has values for each of its occupants.
      const width =
        sum(schema.fields, ({ type }) => (type.typeId === Type.List ? HISTOGRAM_VALUES : 1)) *
        Math.max(1, rows / totalRows(pieces));
      return pieces.map((piece) => ({ ...piece, width }));
    }),
  };
}

function gather({ question, answers }: AnswerTable, stretch: Stretch, source: string, spill: Spill<Answer>): void {
  for (const series of blaming(question, () => answerTo(question, stretch))) {
    const points = pointsOf(series, stretch.clock);
    if (points.length === 0) continue;
    const { labels, unit } = series;
    const key = JSON.stringify([source, unit, keyOf(labels)]);
    spill.add(
      getOrAdd(answers, key, () => ({ source, labels: shownLabels(labels), unit })),
      points,
    );
  }
}

function answerTo({ expression, metric }: Question, stretch: Stretch): Series[] {
  try {
    return stretch.answer(expression);
  } catch (error) {
    // Here the name is of a metric of another kind, which has a table of its own.
    if (metric && error instanceof Misplaced) return [];
    throw error;
  }
}
