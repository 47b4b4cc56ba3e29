// Rezolus's four kinds of row. Each is one MessagePack value, with structs as arrays and nil for what is absent.

import { unpackExactly } from '../message-pack.ts';

export const KINDS = ['counter', 'gauge', 'histogram', 'gaugeHistogram'] as const;
export type Kind = (typeof KINDS)[number];

export type Metadata = ReadonlyMap<string, string>;

export interface Histogram {
  groupingPower: number;
  maxValuePower: number;
  buckets: BigUint64Array;
}

export type Value = bigint | Histogram;

export interface Window {
  begin: bigint;
  end: bigint;
}

interface Cell {
  name: string;
  metadata: Metadata | undefined;
  kind: Kind;
  value: Value;
  window: Window | undefined;
}

export interface Member {
  name: string;
  metadata: Metadata;
}

/** One list for each of KINDS. */
export type ByKind<Item> = Record<Kind, Item[]>;
export type Values = ByKind<Value | undefined>;

/** The start of a group row or a long row. Only some rows state the schema that their hash names. */
export interface Heading {
  hash: string;
  schema: ByKind<Member> | undefined;
  window: Window | undefined;
}

interface Occupant {
  occupant: bigint;
  labels: Metadata;
}

const VARIANTS = new Map<unknown, Kind>([
  ['Counter', 'counter'],
  ['Gauge', 'gauge'],
  ['Histogram', 'histogram'],
  ['GaugeHistogram', 'gaugeHistogram'],
]);

const unpackList = (bytes: Uint8Array): unknown[] => list(unpackExactly(bytes));

export function parseCellRow(bytes: Uint8Array): Cell[] {
  return unpackList(bytes).map((cell) => {
    const [name, metadata, tagged, times] = list(cell);
    const [[variant, raw] = []] = map(tagged);
    const kind = VARIANTS.get(variant) ?? fail('a kind of metric');
    const parsed = value(kind, raw);
    if (!isWellFormed(parsed)) fail('a histogram with as many buckets as its configuration gives');
    return {
      name: text(name),
      metadata: optional(metadata, strings),
      kind,
      value: parsed,
      window: optional(times, window),
    };
  });
}

export function parseGroupRow(bytes: Uint8Array): Heading & { values: Values } {
  const row = unpackList(bytes);
  return { ...heading(row), values: values(row.slice(3)) };
}

export function parseLongRow(bytes: Uint8Array): Heading & { entries: { occupant: bigint; values: Values }[] } {
  const row = unpackList(bytes);
  const entries = list(row[3]).map((entry) => {
    const [occupant, ...lists] = list(entry);
    return { occupant: unsigned(occupant), values: values(lists) };
  });
  return { ...heading(row), entries };
}

export function parseOccupantRow(bytes: Uint8Array): Occupant[] {
  return unpackList(bytes).map((entry) => {
    const [occupant, labels] = list(entry);
    return { occupant: unsigned(occupant), labels: strings(labels) };
  });
}

export function isWellFormed(parsed: Value): boolean {
  if (typeof parsed === 'bigint') return true;
  const { groupingPower, maxValuePower, buckets } = parsed;
  const expected = (maxValuePower - groupingPower + 1) * 2 ** groupingPower;
  return groupingPower < maxValuePower && maxValuePower <= 64 && buckets.length === expected;
}

function heading([hash, schema, times]: unknown[]): Heading {
  const [high, low] = list(hash);
  const member = (_kind: Kind, description: unknown): Member => {
    const [name, metadata] = list(description);
    return { name: text(name), metadata: strings(metadata) };
  };
  return {
    hash: `${unsigned(high)}:${unsigned(low)}`,
    schema: optional(schema, (lists) => byKind(list(lists), member)),
    window: optional(times, window),
  };
}

const values = (lists: unknown[]): Values => byKind(lists, (kind, raw) => optional(raw, () => value(kind, raw)));

function byKind<Item>(lists: unknown[], read: (kind: Kind, raw: unknown) => Item): ByKind<Item> {
  const [counters, gauges, histograms, gaugeHistograms = []] = lists;
  const items = (kind: Kind, raw: unknown): Item[] => list(raw).map((item) => read(kind, item));
  return {
    counter: items('counter', counters),
    gauge: items('gauge', gauges),
    histogram: items('histogram', histograms),
    gaugeHistogram: items('gaugeHistogram', gaugeHistograms),
  };
}

function value(kind: Kind, raw: unknown): Value {
  if (kind === 'counter') return unsigned(raw);
  if (kind === 'gauge') return signed(raw);
  const [groupingPower, maxValuePower, counts] = list(raw);
  const buckets = new BigUint64Array(list(counts).length);
  // Nearly every bucket is zero, and making a bigint of each would take most of a seal's time.
  list(counts).forEach((count, index) => {
    if (count !== 0) buckets[index] = unsigned(count);
  });
  return { groupingPower: Number(unsigned(groupingPower)), maxValuePower: Number(unsigned(maxValuePower)), buckets };
}

function window(raw: unknown): Window {
  const [begin, end] = list(raw);
  return { begin: unsigned(begin), end: unsigned(end) };
}

function integer(raw: unknown): bigint {
  if (typeof raw === 'bigint') return raw;
  return typeof raw === 'number' && Number.isSafeInteger(raw) ? BigInt(raw) : fail('an integer');
}

function unsigned(raw: unknown): bigint {
  const parsed = integer(raw);
  return parsed >= 0n ? parsed : fail('an unsigned integer');
}

function signed(raw: unknown): bigint {
  const parsed = integer(raw);
  return BigInt.asIntN(64, parsed) === parsed ? parsed : fail('a signed 64-bit integer');
}

const list = (raw: unknown): unknown[] => (Array.isArray(raw) ? raw : fail('an array'));
const map = (raw: unknown): Map<unknown, unknown> => (raw instanceof Map ? raw : fail('a map'));
const text = (raw: unknown): string => (typeof raw === 'string' ? raw : fail('a string'));
const strings = (raw: unknown): Metadata => new Map([...map(raw)].map(([key, item]) => [text(key), text(item)]));

function optional<Item>(raw: unknown, read: (raw: unknown) => Item): Item | undefined {
  return raw === null ? undefined : read(raw);
}

function fail(expected: string): never {
  throw new Error(`expected ${expected}`);
}
