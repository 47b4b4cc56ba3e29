import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration, typedDuration } from '../../src-main/common/duration.ts';
import { fieldTime, formatSpan, formatTime, isoTime } from '../../src-main/common/time-format.ts';
import { parseRangeEnd, parseTime, withOffset } from '../../src-main/common/time-parse.ts';
import { TimeZone } from '../../src-main/common/time-zone.ts';
import { SECOND } from '../support/files.ts';

const AT_16_50 = 1_776_444_600n * SECOND;
const context = { rows: { first: 100n * SECOND, last: 9000n * SECOND } };

test.each([
  ['2026-04-17T16:50:00Z', AT_16_50],
  ['2026-04-17t16:50:00z', AT_16_50],
  [' 2026-04-17 16:50 ', AT_16_50],
  ['2026/4/17 16:50:00 UTC', AT_16_50],
  ['17 Apr 2026 16:50:00', AT_16_50],
  ['17 april 2026, 16:50', AT_16_50],
  ['2026-04-17T18:50:00+02:00', AT_16_50],
  ['2026-04-17T11:20-0530', AT_16_50],
  ['2026-04-17T16:50:00.000000001', AT_16_50 + 1n],
  ['2026-04-17T16:50:00,5', AT_16_50 + SECOND / 2n],
  ['1970-01-02', 86_400n * SECOND],
  ['1969-12-31T23:59:59.999999999', -1n],
  ['-9223372036854775808', -(2n ** 63n)],
  ['start', 100n * SECOND],
  ['START + 5m', 400n * SECOND],
  ['end-1h30m', 3600n * SECOND],
])('reads the time %s', (text, time) => {
  expect(parseTime(text, context)).toBe(time);
});

test.each([
  ['03/04/2026', /either way round/],
  ['2026-02-31', /Write it like/],
  ['2026-04-17T25:00', /Write it like/],
  ['2026-04-17T16:50:00.1234567891', /Write it like/],
  ['16:50', /Write it like/],
  ['9999-01-01', /1677 to 2262/],
  ['end-5', /not a duration/],
  ['', /not a time/],
])('refuses the time "%s"', (text, message) => {
  expect(() => parseTime(text, context)).toThrow(message);
});

test('Unix seconds are not taken for 1970, unless the rows are from then', () => {
  const recent = { rows: { first: AT_16_50, last: AT_16_50 } };
  expect(() => parseTime('1776444600', recent)).toThrow(
    `looks like seconds, but an integer is nanoseconds: write ${AT_16_50}`,
  );
  expect(() => parseTime('1776444600000', recent)).toThrow('looks like milliseconds');
  expect([parseTime('0', recent), parseTime('200', context)]).toEqual([0n, 200n]);
});

test('a bare clock time falls on the day in view', () => {
  expect(parseTime('16:50', { ...context, day: AT_16_50 - 3600n * SECOND })).toBe(AT_16_50);
});

const utc = (text) => parseTime(text, { rows: undefined });

/** The whole recording is in view. */
function viewing(first, last, zone) {
  const rows = { first: utc(first), last: utc(last) };
  return { rows, day: (rows.first + rows.last) / 2n, zone: new TimeZone(zone) };
}

test.each([
  ['01:41+09:00', '2026-04-17 16:30', '2026-04-17 17:00', 'UTC', '2026-04-17T16:41:00Z'],
  ['01:41+09:00', '2026-04-17 16:30', '2026-04-17 17:00', 'America/Los_Angeles', '2026-04-17T16:41:00Z'],
  ['01:41', '2026-04-17 16:30', '2026-04-17 17:00', 'Asia/Tokyo', '2026-04-17T16:41:00Z'],
  ['16:41Z', '2026-04-17 16:30', '2026-04-17 17:00', 'Asia/Tokyo', '2026-04-17T16:41:00Z'],
  ['18:10-08:00', '2026-04-17 02:00', '2026-04-17 03:00', 'UTC', '2026-04-17T02:10:00Z'],
  // Across midnight, and just outside the rows.
  ['23:55', '2026-04-17 23:50', '2026-04-18 00:30', 'UTC', '2026-04-17T23:55:00Z'],
  ['00:10', '2026-04-17 23:00', '2026-04-17 23:50', 'UTC', '2026-04-18T00:10:00Z'],
  // Every day has it, so the day in view decides.
  ['01:41+09:00', '2026-04-10', '2026-04-25', 'UTC', '2026-04-17T16:41:00Z'],
  ['23:00', '2026-04-10', '2026-04-25', 'Asia/Tokyo', '2026-04-17T14:00:00Z'],
  // Berlin skips 02:00 to 03:00 on 29 March, and repeats it on 25 October.
  ['11:15', '2026-03-28 11:00', '2026-03-29 09:30', 'Europe/Berlin', '2026-03-29T09:15:00Z'],
  ['02:30', '2026-03-29 20:00', '2026-03-30 01:00', 'Europe/Berlin', '2026-03-30T00:30:00Z'],
  ['02:30', '2026-10-25 00:10', '2026-10-25 00:50', 'Europe/Berlin', '2026-10-25T00:30:00Z'],
  ['02:30', '2026-10-25 01:10', '2026-10-25 01:50', 'Europe/Berlin', '2026-10-25T01:30:00Z'],
  ['02:30+01:00', '2026-10-25 00:00', '2026-10-25 02:00', 'Europe/Berlin', '2026-10-25T01:30:00Z'],
])('%s, with rows from %s to %s seen in %s, is %s', (text, first, last, zone, time) => {
  expect(isoTime(parseTime(text, viewing(first, last, zone)))).toBe(time);
  expect(withOffset(text, viewing(first, last, zone))).toBe(time);
});

test('a clock time that the rows have twice, or that was skipped, is refused', () => {
  expect(() => parseTime('02:30', viewing('2026-10-25', '2026-10-25 02:00', 'Europe/Berlin'))).toThrow('twice showed');
  expect(() => parseTime('02:30', viewing('2026-03-29', '2026-03-29 02:00', 'Europe/Berlin'))).toThrow('skipped');
});

test('a range that ends at "end" includes the newest row', () => {
  expect(parseRangeEnd('end', context)).toBe(9000n * SECOND + 1n);
  expect(parseRangeEnd('end-1s', context)).toBe(8999n * SECOND);
});

test('every 64-bit time and duration survives being written and read', async () => {
  const property = fc.property(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), (time) => {
    expect(parseTime(isoTime(time), context)).toBe(time);
    expect(parseTime(fieldTime(time), context)).toBe(time);
    expect(parseDuration(typedDuration(time < 0n ? -time : time))).toBe(time < 0n ? -time : time);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([
  ['90s', 90n],
  ['1h30m', 5400n],
  ['1 min 42 s', 102n],
  ['1.5 Days', 129_600n],
  ['2w', 1_209_600n],
])('reads the duration %s', (text, seconds) => {
  expect(parseDuration(text)).toBe(seconds * SECOND);
});

test.each([
  ['7', /number and a unit/],
  ['-1h', /number and a unit/],
  ['1h then', /number and a unit/],
  ['3M', /minutes or months/],
  ['1y', /"y" is not one of/],
])('refuses the duration %s', (text, message) => {
  expect(() => parseDuration(text)).toThrow(message);
});

test('writes times and durations for reading', () => {
  expect(formatTime(AT_16_50)).toBe('17 Apr 2026 16:50:00');
  expect(formatTime(-1n)).toBe('31 Dec 1969 23:59:59');
  expect(formatSpan({ first: AT_16_50, last: AT_16_50 + 900n * SECOND })).toBe('17 Apr 2026 16:50:00 to 17:05:00');
  expect([0n, 102n * SECOND, 3601n * SECOND].map(formatDuration)).toEqual(['0 s', '1 min 42 s', '1 h']);
});
