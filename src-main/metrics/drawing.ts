// Reduces series to what a chart has room for.

import { byName } from '../common/collections.ts';
import { hostsFirst, labelText } from '../contract/labels.ts';
import type { HeatMap } from '../contract/metrics.ts';
import { GAP_INTERVALS } from '../stream/interval.ts';
import { Pool } from './histograms.ts';
import type { Samples } from './samples.ts';
import type { Series } from './series.ts';
import { shownLabels } from './series-stream.ts';

export interface Slots {
  from: number;
  width: number;
  count: number;
}

const MOST_BUCKET_ROWS = 64;

/** Of each slot it keeps the least and the greatest point, so that no spike is lost. NaN marks a gap. */
export function extremesOf({ times, values, pace }: Series, { from, width }: Slots): [time: number, value: number][] {
  const longestBreak = (time: number): number => Math.max(2 * width, Number(GAP_INTERVALS) * pace.at(time));
  const kept: [number, number][] = [];
  let [least, greatest, latest, end] = [-1, -1, -Infinity, -Infinity];
  const close = (): void => {
    for (const place of least < 0 ? [] : new Set([Math.min(least, greatest), Math.max(least, greatest)]))
      kept.push([times[place] ?? 0, values[place] ?? NaN]);
  };
  for (let place = 0; place < times.length; place++) {
    const [time = 0, value = NaN] = [times[place], values[place]];
    if (!Number.isFinite(value)) continue;
    if (time >= end) {
      close();
      if (least >= 0 && time - latest > longestBreak(time)) kept.push([Math.floor((latest + time) / 2), NaN]);
      [least, greatest, end] = [place, place, from + (Math.floor((time - from) / width) + 1) * width];
    } else if (value < (values[least] ?? 0)) least = place;
    else if (value > (values[greatest] ?? 0)) greatest = place;
    latest = time;
  }
  close();
  return kept;
}

/** Slots that are no shorter than the time between samples, so that a heat map has no stripes. */
export function heatSlots({ from, width, count }: Slots, interval: number): Slots {
  const own = Math.max(1, Math.min(Math.ceil(count / 4), Math.floor((width * count) / (1.02 * interval))));
  return { from, width: (width * count) / own, count: own };
}

type Cells = Omit<HeatMap, 'sourceId' | 'labels'>;

/** A row for each series, by host and then its other labels. A cell has its greatest value, so that no spike is lost. */
export function seriesHeatMap(all: readonly Series[], { from, width, count }: Slots): Cells {
  const sorted = all.map((series) => {
    const labels = shownLabels(series.labels);
    return { series, labels, name: labelText({ labels }, hostsFirst([...labels.keys()])) };
  });
  sorted.sort((a, b) => byName(a.name, b.name));
  const cells = new Float32Array(all.length * count).fill(NaN);
  for (const [row, { series }] of sorted.entries()) {
    for (const [place, value] of series.values.entries()) {
      const cell = row * count + Math.min(count - 1, Math.floor(((series.times[place] ?? 0) - from) / width));
      if (Number.isFinite(value) && !((cells[cell] ?? NaN) >= value)) cells[cell] = value;
    }
  }
  return { rows: sorted.map(({ labels }) => labels), slots: count, cells };
}

/** A row for each few buckets, from the least that has an observation to the greatest. */
export function histogramHeatMap(members: readonly Samples[], { from, width, count }: Slots): Cells {
  const pool = new Pool(members, from);
  const columns = Array.from({ length: count }, (_, slot) =>
    pool.advanceTo(from + (slot + 1) * width - 1) ? pool.counts.slice() : undefined,
  );
  const isUsed = (_: number, bucket: number): boolean => columns.some((counts) => (counts?.[bucket] ?? 0) > 0);
  const [first, last] = [Math.max(0, pool.bounds.findIndex(isUsed)), pool.bounds.findLastIndex(isUsed)];
  const each = Math.ceil((last + 1 - first) / MOST_BUCKET_ROWS) || 1;
  const starts = Array.from({ length: Math.ceil((last + 1 - first) / each) }, (_, row) => first + row * each);
  const cells = starts.flatMap((start) =>
    columns.map((counts) => counts?.subarray(start, start + each).reduce((a, b) => a + b, 0) ?? NaN),
  );
  return {
    rows: starts.map((start) => pool.bounds[Math.min(start + each, pool.bounds.length) - 1] ?? 0),
    slots: count,
    cells: Float32Array.from(cells),
  };
}
