// Gives each staged row its time, or the reason why it has none.

import { basename } from 'node:path';
import { ascending, getOrAdd } from '../../common/collections.ts';
import { DAY } from '../../common/duration.ts';
import { CambiumError, messageOf } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
import { later } from '../../common/span.ts';
import { isoTime } from '../../common/time-format.ts';
import { isPlausible } from '../../common/time-values.ts';
import { type Importing, Refusals, REFUSALS_KEPT } from '../importing.ts';
import { explainingDuck } from './duck.ts';
import type { Staging } from './staging.ts';
import { ColumnTimes } from './times.ts';

/** A time is absurd only if it is this far from the middle of the others, and this many times as far as they usually are. */
const [ABSURD_DISTANCE, ABSURD_FACTOR] = [3653n * DAY, 50n];
const TIMES_SAMPLED = 10_001;

export interface Timing {
  /** SQL for the rows, each with an `id` that rises in the order in which they came. A refused one has no `ts`. */
  rows: string;
  refusals: Refusals;
}

type Unread = [file: number, id: bigint, line: bigint | null, text: string | null];

/** Reads the times that SQL could not. `starts` has the first times that an earlier reading found, by file. */
export async function timeRows(
  staging: Staging,
  importing: Importing,
  order = importing.choices.dateOrder,
  starts?: ReadonlyMap<number, bigint | undefined>,
): Promise<Timing> {
  const { duck, table, files } = staging;
  const refusals = new Refusals();
  const readers = new Map<number, ColumnTimes>();
  let [known, guessed, read] = [order, undefined as { date: string; path: string } | undefined, 0];

  // A log may have gone on to its next file in the hour that repeats.
  let latest: bigint | undefined;

  await staging.query('CREATE OR REPLACE TABLE times (id BIGINT, ts BIGINT)');
  // A connection that is handing out a result can do nothing else.
  using second = await duck.connect();
  const appender = await second.connection.createAppender('times');
  const take = ([place, id, line, text]: Unread): void => {
    const { file, time } = files[place] ?? {};
    if (!file || !time) return;
    const times = getOrAdd(
      readers,
      place,
      () => new ColumnTimes(time.unit, time.zone, known, starts?.get(place) ?? latest),
    );
    const refuse = (reason: string): void =>
      refusals.add({ file: file.path, line: staging.lineOf(place, id, line), reason });
    if (!text?.trim()) {
      refuse(`it has no ${time.name}`);
      return;
    }
    try {
      const ts = times.read(text);
      appender.appendBigInt(id);
      appender.appendBigInt(ts);
      appender.endRow();
      latest = ts;
      read++;
    } catch (error) {
      refuse(`its ${time.name}, "${text.slice(0, 80)}", ${messageOf(error)}`);
    }
    known ??= times.order;
    if (times.guessed !== undefined) guessed ??= { date: times.guessed, path: file.path };
  };
  await explainingDuck(files[0]?.file.path ?? '', async () => {
    for await (const chunk of await duck.connection.stream(
      `SELECT file, rowid, line, unread FROM ${table} WHERE ts IS NULL`,
    )) {
      importing.step('Reading the times');
      (chunk.getRows() as Unread[]).forEach(take);
    }
    appender.closeSync();
  });

  if (guessed && known !== 'dmy')
    return known === undefined ? askOrder(guessed) : await timeRows(staging, importing, known);
  const late = new Map([...readers].map(([place, { lateStart }]) => [place, lateStart]));
  if (!starts && late.values().some((start) => start !== undefined))
    return await timeRows(staging, importing, known, late);
  if (read === 0) return { rows: `(SELECT rowid AS id, * FROM ${table})`, refusals };
  await staging.query(`CREATE OR REPLACE TABLE ${table} AS
    SELECT own.rowid AS id, own.* REPLACE (coalesce(own.ts, times.ts) AS ts, NULL::VARCHAR AS unread)
    FROM ${table} AS own LEFT JOIN times ON times.id = own.rowid; DROP TABLE times`);
  return { rows: table, refusals };
}

function askOrder({ date, path }: { date: string; path: string }): never {
  const cause = `In ${basename(path)}, a date such as ${date} may have its day${/\d{4}/.test(date) ? '' : ', its year'} or its month first`;
  throw new CambiumError('usage', `${cause}. Say which${hint({ field: 'dateOrder', value: 'dmy, mdy or ymd' })}.`);
}

/** Refuses the few rows whose times are far from all the others', as those of a clock that was not yet set are. */
export async function withoutAbsurd(staging: Staging, { rows, refusals }: Timing): Promise<string> {
  const timed = `(FROM ${rows} WHERE ts IS NOT NULL)`;
  const [[first, last] = []] = (await staging.query(`SELECT min(ts), max(ts) FROM ${rows}`)) as (bigint | null)[][];
  if ((last ?? 0n) - (first ?? 0n) < ABSURD_DISTANCE) return timed;

  const sampled = await staging.query(`SELECT ts FROM ${timed} ORDER BY hash(id) LIMIT ${TIMES_SAMPLED}`);
  const all = sampled.map(([ts]) => ts as bigint);
  const plausible = all.filter(isPlausible);
  const times = 2 * plausible.length >= all.length ? plausible : all;
  const middleOf = (values: bigint[]): bigint => values.sort(ascending)[values.length >> 1] ?? 0n;
  const middle = middleOf(times);
  const distanceOf = (time: bigint): bigint => (time > middle ? time - middle : middle - time);
  const reach = later(ABSURD_DISTANCE, ABSURD_FACTOR * middleOf(times.map(distanceOf)));
  // Many rows from another decade are a second recording, unless that decade is 1970's.
  const isSecond = times.filter((time) => distanceOf(time) > reach).length > Math.max(1, times.length / 10);
  const isAbsurd = `abs(ts::HUGEINT - ${middle}) > ${reach} ${isSecond ? `AND abs(ts) < ${ABSURD_DISTANCE}` : ''}`;

  const absurd = await staging.query(
    `SELECT file, id, line, ts, count(*) OVER () FROM ${timed} WHERE ${isAbsurd} ORDER BY id LIMIT ${REFUSALS_KEPT}`,
  );
  for (const [place, id, line, ts] of absurd as [number, bigint, bigint | null, bigint][]) {
    const { file, time } = staging.files[place] ?? {};
    const reason = `its ${time?.name} is ${isoTime(ts)}, far from the other rows', which lie around ${isoTime(middle).slice(0, 10)}`;
    refusals.add({ file: file?.path ?? '', line: staging.lineOf(place, id, line), reason });
  }
  refusals.count += Number(absurd[0]?.[4] ?? 0) - absurd.length;
  return `(FROM ${timed} WHERE NOT (${isAbsurd}))`;
}
