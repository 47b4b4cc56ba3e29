// Times as the window shows and reads them, in the zone that its user chose.

import { attempt, messageOf } from '../../src-main/common/errors.ts';
import type { Range, Span } from '../../src-main/common/span.ts';
import * as utc from '../../src-main/common/time-format.ts';
import { type TimeContext, withOffset } from '../../src-main/common/time-parse.ts';
import { TimeZone } from '../../src-main/common/time-zone.ts';
import { preferences } from './preferences.svelte.ts';

export const LOCAL_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

const shown = $derived(
  attempt(() => new TimeZone(preferences.zone === 'local' ? LOCAL_ZONE : preferences.zone)) ?? new TimeZone('UTC'),
);

export const zone = (): TimeZone => shown;

const inZone =
  (format: (time: bigint) => string) =>
  (time: bigint): string =>
    format(shown.localOf(time));

export const formatClock = inZone(utc.formatClock);
export const formatDayOfYear = inZone(utc.formatDayOfYear);
export const formatDate = inZone(utc.formatDate);
export const formatDay = inZone(utc.formatDay);
export const formatTime = inZone(utc.formatTime);
export const fieldTime = (time: bigint): string => shown.fieldTime(time);
export const formatSpan = ({ first, last }: Span): string =>
  utc.formatSpan({ first: shown.localOf(first), last: shown.localOf(last) });
export const formatRange = ({ from, to }: Range): string => formatSpan({ first: from, last: to });

/** A field's time, for the engine, which knows neither the zone nor the day in view. */
export class TypedTime {
  text: string;
  readonly #context: TimeContext;
  readonly #read = $derived.by(() => {
    try {
      return { value: withOffset(this.text, this.#context) };
    } catch (error) {
      return { mistake: messageOf(error) };
    }
  });
  readonly value = $derived(this.#read.value);
  readonly mistake = $derived(this.#read.mistake);

  constructor(initial: bigint | string, context: TimeContext) {
    this.text = $state(typeof initial === 'string' ? initial : fieldTime(initial));
    this.#context = context;
  }
}
