// Writes one expression's answers as a tidy table.

import { type Column, field, float64, Table, timestamp, TimeUnit, utf8 } from '@uwdata/flechette';
import { tidyColumns } from '../../../common/tidy.ts';
import type { TableFormat } from '../../../contract/exports.ts';
import type { Clock } from '../../../metrics/clock.ts';
import { commonUnit, type Series } from '../../../metrics/series.ts';
import { flatColumn } from '../../../parquet/columns.ts';
import { writeFile, type Written } from '../write.ts';
import type { Spill } from './spill.ts';

export interface Answer extends Pick<Series, 'labels' | 'unit'> {
  source: string;
}

const TIME = timestamp(TimeUnit.NANOSECOND, 'UTC');
/** A point is the two words of its time, the lower first, and its value. */
const POINT_NUMBERS = 3;
const BATCH_NUMBERS = 10_000 * POINT_NUMBERS;

/** Those that have a value, as they wait in a spill. */
export function pointsOf({ times, values }: Series, clock: Clock): number[] {
  const points: number[] = [];
  for (let place = 0; place < values.length; place++) {
    const value = values[place] ?? NaN;
    if (!Number.isFinite(value)) continue;
    const time = clock.timeOf(times[place] ?? 0);
    points.push(Number(BigInt.asIntN(32, time)), Number(time >> 32n), value);
  }
  return points;
}

export function writeAnswers(
  { path, format }: { path: string; format: TableFormat },
  answers: readonly Answer[],
  spill: Spill<Answer>,
  onBatch: () => void,
): Written & { columns: number } {
  const unit = commonUnit(answers);
  // Field metadata has room for one unit, and a text file has none.
  const hasUnitColumn = format !== 'parquet' || answers.some((answer) => answer.unit !== unit);
  const tidy = tidyColumns(answers, ['time', 'source'], ['value', 'unit']);
  const fields = tidy.names.slice(0, hasUnitColumn ? undefined : -1).map((name) => {
    if (name === 'value') return field(name, float64(), false, new Map(unit === null ? [] : [['unit', unit]]));
    return name === 'time' ? field(name, TIME, false) : field(name, utf8());
  });

  function* tables(): Generator<Table> {
    for (const answer of answers) {
      for (const block of spill.blocks(answer)) {
        for (let start = 0; start < block.length; start += BATCH_NUMBERS) {
          onBatch();
          const { times, values, repeated } = columnsOf(block.subarray(start, start + BATCH_NUMBERS));
          const naming = [answer.source, ...tidy.labelCells(answer)].map(repeated);
          yield new Table({ fields }, [times, ...naming, values, ...(hasUnitColumn ? [repeated(answer.unit)] : [])]);
        }
      }
    }
  }
  return { ...writeFile(path, format, tables()), columns: fields.length };
}

function columnsOf(
  points: Float64Array,
): Record<'times' | 'values', Column<unknown>> & { repeated: (text: string | null) => Column<unknown> } {
  const rows = points.length / POINT_NUMBERS;
  const [words, values, all] = [new Int32Array(2 * rows), new Float64Array(rows), [] as number[]];
  for (let row = 0, at = 0; row < rows; all.push(row++)) {
    words[2 * row] = points[at++] ?? 0;
    words[2 * row + 1] = points[at++] ?? 0;
    values[row] = points[at++] ?? 0;
  }
  return {
    times: flatColumn(TIME, rows, all, { values: new BigInt64Array(words.buffer) }),
    values: flatColumn(float64(), rows, all, { values }),
    repeated(text) {
      const length = Buffer.byteLength(text ?? '');
      const offsets = new Int32Array(rows + 1).map((_, row) => row * length);
      return flatColumn(utf8(), rows, text === null ? [] : all, {
        values: Buffer.alloc(rows * length, text ?? ''),
        offsets,
      });
    },
  };
}
