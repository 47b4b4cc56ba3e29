import { hash } from 'node:crypto';
import { basename } from 'node:path';
import { ascending } from '../../common/collections.ts';
import { formatDuration } from '../../common/duration.ts';
import { formatQuantity } from '../../common/quantities.ts';
import { type Range, spanOf, touches } from '../../common/span.ts';
import { formatRange, formatTime } from '../../common/time-format.ts';
import type { TimeZone } from '../../common/time-zone.ts';
import { VERSION } from '../../common/version.ts';
import { counted, formatCount } from '../../common/words.ts';
import type { Board } from '../../contract/boards.ts';
import type { SourceInfo } from '../../contract/catalog.ts';
import * as words from '../../contract/comparison.ts';
import { describeLacking } from '../../contract/holes.ts';
import { hasBuckets, labelText, namedHeatMaps, namedLines } from '../../contract/labels.ts';
import type { Chart } from '../../contract/metrics.ts';
import { nameOfSigner, type NoteVersion } from '../../contract/provenance.ts';
import type { Lacking } from '../../contract/tables.ts';
import { rowsIn } from '../../contract/totals.ts';
import type { ArchiveReader } from '../../queries/archive-reader.ts';
import { SCRIPT, STYLE } from './assets.ts';
import { drawingOf } from './figure.ts';
import { html, Markup } from './html.ts';

interface Recorded {
  archive: ArchiveReader;
  sources: SourceInfo[];
}

export interface Subject extends Recorded {
  range: Range;
  board: Board;
  zone: TimeZone;
  /** The sources that only the comparison has. */
  other: Recorded;
}

interface Contents extends Subject {
  /** The answers to the board's charts. */
  charts: Chart[];
  comparison: words.Comparison | undefined;
  /** Of the first changes. */
  details: words.ChangeDetails[];
  notes: NoteVersion[];
  lacking: Lacking[];
}

/** Longer lists end with a count. */
const MOST_ROWS = 500;
/** The rest are folded away. */
const CHANGES_SHOWN = 12;
const SPARKLINE = [160, 20] as const;

/** Nothing but its own script runs, and nothing is fetched. */
const POLICY = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash('sha256', SCRIPT, 'base64')}'`;

export function pageOf(contents: Contents): string {
  const { archive, other, range, zone, board, comparison, lacking } = contents;
  const title = [...new Set([archive, other.archive].map(({ snapshot }) => basename(snapshot.file)))].join(' against ');
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <title>${title}</title>
        ${new Markup(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <h1>${title}</h1>
        <p class="muted">${shownRange(range, zone)}. Times are in ${zone.name}. Made by Cambium ${VERSION}.</p>
        ${[...new Set(lacking.flatMap(describeLacking))].slice(0, MOST_ROWS).map((line) => html`<p class="warning">${line}</p>`)}
        ${comparison && changesOf(comparison, contents)}
        <h2>What was recorded</h2>
        ${recordedOf(contents)} ${eventsOf(contents)}
        <h2>${board.name}${other.sources.length > 0 && ` of ${comparison?.sides[0].name}`}</h2>
        ${boardOf(contents)} ${new Markup(`<script>${SCRIPT}</script>`)}
      </body>
    </html>`.text;
}

const shownRange = ({ from, to }: Range, zone: TimeZone): string =>
  formatRange({ from: zone.localOf(from), to: zone.localOf(to) });

function tableOf(
  kind: 'numbers' | 'words',
  headings: readonly string[],
  rows: readonly (readonly (Markup | string)[])[],
): Markup {
  return html`<table class="list ${kind}">
      <tr>
        ${headings.map((heading) => html`<th>${heading}</th>`)}
      </tr>
      ${rows.slice(0, MOST_ROWS).map(
        (cells) =>
          html`<tr>
            ${cells.map((cell) => html`<td>${cell}</td>`)}
          </tr>`,
      )}
    </table>
    ${rows.length > MOST_ROWS && html`<p class="muted">And ${formatCount(rows.length - MOST_ROWS)} more.</p>`}`;
}

function changesOf(comparison: words.Comparison, { details, sources, zone }: Contents): Markup {
  const events = sources.flatMap((source) => (comparison.sides[0].sources.includes(source.name) ? source.events : []));
  const { headline, remarks, sides, changes, withinNoise, onlyA, onlyB } = comparison;
  const nameOf = (measure: words.Measure): Markup =>
    html`<strong>${measure.metric}</strong> <span class="muted">${labelText(measure)}</span>`;
  const rows = changes.map((change) => {
    const paths = words
      .sparklinesOf(change.trends ?? [], ...SPARKLINE)
      .map((d, side) => html`<path class="c${side}" d="${d}" />`);
    return [
      nameOf(change),
      ...words.cellsOf(change),
      html`<svg width="${SPARKLINE[0]}" height="${SPARKLINE[1]}" aria-hidden="true">${paths}</svg>`,
    ];
  });
  const closely = details.flatMap(({ trends, breakdowns }, place) => {
    const change = changes[place];
    if (!change) return [];
    const where = breakdowns.map(
      ({ title, parts }) =>
        html`<p>
          <span class="muted">${title}:</span> ${parts
            .slice(0, 2)
            .map((part) => `${part.name} (${words.partText(part, change.unit)})`)
            .join('; ')}
        </p>`,
    );
    return html`<figure>
      <figcaption>
        <h3>${words.nameOfMeasure(change)}</h3>
        <span class="muted">${words.MEASURE_WORDS[change.measure]}, ${words.changeText(change)}</span>
      </figcaption>
      ${drawingOf({ ...words.courseOf(trends, sides, sides[0]), unit: change.unit, zone, events })} ${where}
    </figure>`;
  });
  const oneSided = [onlyA, onlyB].flatMap((own, side) =>
    own.map((each) => [
      nameOf(each),
      words.MEASURE_WORDS[each.measure],
      sides[side]?.name ?? '',
      formatQuantity(each.value, each.unit),
    ]),
  );
  const headings = [...words.headingsOf(comparison), `${sides[0].name}, then ${sides[1].name}`];
  return html`<h2>${headline}</h2>
    <p>${sides.map((side) => `"${side.name}" is ${shownRange(side, zone)}. `)} ${remarks.join(' ')}</p>
    ${rows.length > 0 && tableOf('numbers', headings, rows.slice(0, CHANGES_SHOWN))}
    ${
      rows.length > CHANGES_SHOWN &&
      html`<details>
        <summary>${counted(rows.length - CHANGES_SHOWN, 'more change')}</summary>
        ${tableOf('numbers', headings, rows.slice(CHANGES_SHOWN))}
      </details>`
    }
    ${
      oneSided.length > 0 &&
      html`<details>
        <summary>${formatCount(oneSided.length)} on one side only</summary>
        ${tableOf('numbers', ['Metric', 'Measure', 'Only in', 'Value'], oneSided)}
      </details>`
    }
    <p class="muted">${formatCount(withinNoise.length)} ${words.unchangedText(comparison)}.</p>
    ${closely}`;
}

function recordedOf({ archive, sources, other, zone }: Contents): Markup {
  const rows = [{ archive, sources }, other].flatMap((each) =>
    each.sources.map((source) => {
      const [span, streams] = [spanOf(source.streams), each.archive.streamsOf(source)];
      const machine = [...(streams[0]?.reader.encoder?.machineIn?.(source.metadata) ?? [])];
      return [
        html`<strong>${source.name}</strong>
          <p class="muted">${basename(each.archive.snapshot.file)} ${labelText(source)}</p>`,
        span
          ? `${shownRange({ from: span.first, to: span.last }, zone)}, ${formatDuration(span.last - span.first)}`
          : 'No rows',
        `${counted(rowsIn(source.streams), 'row')} in ${counted(source.streams.length, 'stream')}`,
        machine.length > 0
          ? html`${machine.map(([title, value]) => html`<p><span class="muted">${title}</span> ${value}</p>`)}`
          : 'Not recorded',
      ];
    }),
  );
  return tableOf('words', ['Source', 'Time', 'Holds', 'Machine'], rows);
}

function eventsOf({ sources, notes, range, zone }: Contents): Markup | false {
  const events = sources.flatMap(({ name, events: own }) =>
    own.map(({ time, duration, description, details }) => ({
      from: time,
      to: time + (duration ?? 0n),
      by: name,
      text: [description, details].filter(Boolean).join(': '),
    })),
  );
  const signed = notes.map(({ from, to, text, signer }) => ({
    from,
    to,
    text,
    by: `A note signed by ${nameOfSigner(signer)}`,
  }));
  const rows = [...events, ...signed]
    .filter(({ from, to }) => touches(range, { first: from, last: to }))
    .sort((a, b) => ascending(a.from, b.from))
    .map(({ from, to, by, text }) => [
      to > from ? shownRange({ from, to }, zone) : formatTime(zone.localOf(from)),
      text,
      by,
    ]);
  return (
    rows.length > 0 &&
    html`<h2>Events and notes</h2>
      ${tableOf('words', ['Time', 'What', 'From'], rows)}`
  );
}

function boardOf({ board, charts, sources, range, zone }: Contents): Markup[] {
  const events = sources.flatMap((source) => source.events);
  return board.charts.flatMap(({ title, expression, unit: given, isLog }, place) => {
    const chart = charts[place];
    if (!chart) return [];
    const [unit, lines] = [given ?? chart.unit, namedLines(chart, sources, title)];
    const heatMaps = namedHeatMaps(chart, sources, unit);
    const body = chart.failure
      ? html`<pre>${chart.failure.message}</pre>`
      : lines.length === 0
        ? html`<p class="muted">No samples in this range.</p>`
        : drawingOf({
            lines,
            range,
            unit,
            zone,
            total: chart.total,
            isLog: hasBuckets(chart) || isLog,
            heatMaps,
            events,
          });
    return html`<figure>
      <figcaption>
        <h3>${title}</h3>
        <code>${expression}</code>
      </figcaption>
      ${body}
    </figure>`;
  });
}
