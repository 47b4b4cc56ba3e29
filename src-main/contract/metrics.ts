// The answers to questions about metrics.

import type { Failure } from '../common/errors.ts';
import type { ChartDefinition } from './boards.ts';
import type { Lacking } from './tables.ts';

export type MetricKind = 'counter' | 'gauge' | 'histogram' | 'gaugeHistogram';

export interface MetricInfo {
  name: string;
  kind: MetricKind;
  unit: string | null;
  description: string | null;
  /** How many it has, in all the sources. */
  series: number;
  /** The keys of their labels. */
  labels: string[];
  /** Those that tell one source's series apart. */
  varying: string[];
}

export interface KnownMetric extends MetricInfo {
  /** The first few values of each label. */
  values: Map<string, string[]>;
}

export interface MetricList extends Lacking {
  metrics: MetricInfo[];
}

export interface Overview extends Lacking {
  metrics: KnownMetric[];
  /** The charts that suit the recording. */
  charts: ChartDefinition[];
}

/** One series of an answer. */
export interface Answered {
  /** These two are null where sources were evaluated together. */
  file: string | null;
  source: string | null;
  labels: Map<string, string>;
  unit: string | null;
}

export interface Summary {
  count: number;
  min: number;
  mean: number;
  max: number;
  maxAt: bigint;
}

export interface QueryResult extends Lacking {
  /** Each has its points, or else, where that was asked for, their summary. */
  series: (Answered & Partial<Summary> & { points?: [time: bigint, value: number][] })[];
}

/** It keeps the least and the greatest point of each slot of time. Its summary is of all the points. */
export interface Line extends Summary {
  sourceId: number;
  labels: Map<string, string>;
  times: BigInt64Array;
  /** NaN marks a gap. */
  values: Float64Array;
}

/** Slots of time across, and rows from the bottom up. */
export interface HeatMap {
  sourceId: number;
  /** Those of its group, where histograms are grouped. */
  labels: Map<string, string>;
  /** For histograms, each row's greatest value. Otherwise its series' labels. */
  rows: (number | Map<string, string>)[];
  slots: number;
  /** Row after row: observations in the slot, or the series' peak there. NaN where there is no sample. */
  cells: Float32Array;
}

export interface Chart {
  unit: string | null;
  /** Those with the highest peaks, of `total`. */
  lines: Line[];
  total: number;
  /** The labels that tell all of those apart, drawn or not. */
  keys: string[];
  heatMaps: HeatMap[];
  /** Why it has nothing, where its expression is at fault. */
  failure?: Failure;
}

export interface Charts extends Lacking {
  charts: Chart[];
}

/** What one point of a line was made from, greatest first. */
export interface Contributors {
  unit: string | null;
  series: { labels: Map<string, string>; value: number }[];
  total: number;
  keys: Chart['keys'];
}
