// Replays the log of a timeseries-table-format table, to learn which of its files count.

import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { z } from 'zod';
import { explaining } from '../../archive/failures.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../common/duration.ts';
import { CambiumError } from '../../common/errors.ts';
import { parseExactJson } from '../../common/json.ts';
import { listed } from '../../common/words.ts';
import { badInput } from '../importing.ts';
import type { RowFile } from './row-file.ts';

export const LOG_FOLDER = '_timeseries_log';

const KNOWN_FEATURES = ['schema_metadata', 'schema_add_columns'];
const WIDTHS = { Seconds: SECOND, Minutes: MINUTE, Hours: HOUR, Days: DAY };

const versions = z.looseObject({
  format_version: z.bigint().optional(),
  protocol_version: z.bigint().optional(),
  required_reader_features: z.array(z.string()).default([]),
});
const width = z.union([z.bigint(), z.partialRecord(z.keyof(z.object(WIDTHS)), z.bigint())]).optional();
const index = z.object({
  column: z.string(),
  entity_columns: z.array(z.string()).default([]),
  kind: z.object({ type: z.string(), bucket: width, bucket_width: width, index_granularity: width }),
});
const commit = z.object({
  version: z.bigint(),
  actions: z.array(
    z.object({
      UpdateTableMeta: versions.optional(),
      AddSegment: z.object({ path: z.string() }).optional(),
      RemoveSegment: z.object({ path: z.string().optional() }).optional(),
    }),
  ),
});

interface TimeseriesTable {
  files: string[];
  stated: NonNullable<RowFile['stated']>;
}

export function replayLog(given: string, step: (fraction: number) => void): TimeseriesTable {
  const folder = resolve(given);
  const corrupt = (what: string): CambiumError => badInput(folder, `is a damaged table: ${what}`);
  const read = (name: string): string => {
    const path = join(folder, LOG_FOLDER, name);
    if (!existsSync(path)) throw corrupt(`${LOG_FOLDER}/${name} is missing`);
    return explaining(path, () => readFileSync(path, 'utf8'));
  };
  const current = read('CURRENT').trim();
  if (!/^\d{1,10}$/.test(current)) throw corrupt('its CURRENT file holds no version');

  const live = new Set<string>();
  let meta: z.infer<typeof versions> | undefined;
  for (let version = 1; version <= Number(current); version++) {
    step(version / Number(current));
    const name = `${String(version).padStart(10, '0')}.json`;
    const { data } = commit.safeParse(parseExactJson(read(name)));
    if (data?.version !== BigInt(version)) throw corrupt(`${name} is not the commit of version ${version}`);
    for (const { UpdateTableMeta: update, AddSegment: added, RemoveSegment: removed } of data.actions) {
      if (update) requireKnown(folder, (meta = update));
      if (added && live.has(added.path)) throw corrupt(`${added.path} is added twice`);
      if (added) live.add(added.path);
      live.delete(removed?.path ?? '');
    }
  }

  const series = z.object({ kind: z.object({ TimeSeries: index }) }).safeParse(meta).data?.kind.TimeSeries;
  if (!series) throw corrupt('its log does not say which column is time');
  const files = [...live].map((path) => {
    const file = join(folder, path);
    if (!existsSync(file)) throw corrupt(`${path} is missing`);
    if (!realpathSync(file).startsWith(realpathSync(folder) + sep)) throw corrupt(`${path} lies outside it`);
    return file;
  });
  const { type, bucket, bucket_width: plain, index_granularity: granularity } = series.kind;
  const stated = {
    time: series.column,
    by: series.entity_columns,
    bucket: nanosecondsIn(granularity ?? bucket ?? plain),
  };
  return { files, stated: type === 'timestamp' ? stated : { ...stated, unit: 'ns' } };
}

function nanosecondsIn(given: z.infer<typeof width>): bigint | undefined {
  if (typeof given !== 'object') return given;
  return Object.entries(WIDTHS).reduce(
    (total, [unit, size]) => total + size * (given[unit as keyof typeof WIDTHS] ?? 0n),
    0n,
  );
}

function requireKnown(folder: string, meta: z.infer<typeof versions>): void {
  const { format_version: format, protocol_version: protocol } = meta;
  if (protocol === undefined ? format !== 6n : protocol !== 7n) {
    const has = protocol === undefined ? `format ${format ?? 'unknown'}` : `protocol ${protocol}`;
    throw new CambiumError(
      'unsupported',
      `${basename(folder)} is a table of ${has}, but Cambium reads format 6 and protocol 7.`,
    );
  }
  const unknown = meta.required_reader_features.filter((feature) => !KNOWN_FEATURES.includes(feature));
  if (unknown.length > 0)
    throw new CambiumError(
      'unsupported',
      `${basename(folder)} needs a reader with ${listed(unknown)}, which Cambium lacks.`,
    );
}
