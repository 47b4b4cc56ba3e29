// The surprises in a retention pass.

import { sum } from '../../common/collections.ts';
import { formatDuration } from '../../common/duration.ts';
import { hint } from '../../common/hints.ts';
import { earlier, spanOf } from '../../common/span.ts';
import { formatTime } from '../../common/time-format.ts';
import { counted, formatSize, listed } from '../../common/words.ts';
import { consumersNamed } from '../../contract/following.ts';
import type { Note } from '../../contract/reports.ts';
import { info, nameStreams, totalRows, warning } from '../support/reporting.ts';
import { survivingSpan } from './cut.ts';
import type { SourceCut } from './pass.ts';

export function retentionNotes(sources: readonly SourceCut[], cutoff: bigint): Note[] {
  const cuts = sources.flatMap(({ streams }) => streams);
  // What a pin or a consumer holds back has its own note.
  const heldBack = new Set(sources.flatMap((source) => (source.cutoff < cutoff ? source.streams : [])));
  const selected = cuts.filter(({ isSelected }) => isSelected);
  const notes: Note[] = [];

  for (const [file, own] of Map.groupBy(cuts, ({ place }) => place.file)) {
    if (!own.some(survivingSpan))
      notes.push(warning('archive-emptied', `No rows remain in ${file}.`, 'All of them are older than the line.'));
  }

  const vanishing = selected.filter((cut) => !survivingSpan(cut));
  if (vanishing.length > 0) {
    const title = `No rows remain in ${counted(vanishing.length, 'stream')}.`;
    const detail = `Every row of ${nameStreams(vanishing)} is older than the line, and a stream without rows disappears.`;
    notes.push(warning('streams-vanish', title, detail));
  }

  // A supporting stream keeps old rows for the sake of others, which has its own note.
  const ordinary = selected.filter(({ stream }) => stream.supports === null);
  const split = ordinary.filter((cut) => cut.split);
  if (split.length > 0) {
    const detail = `In ${nameStreams(split)}, keeping it whole would keep much more than was asked.`;
    notes.push(info('segments-cut', 'The segment that crosses the line is cut there.', detail));
  }
  const straddling = ordinary
    .filter((cut) => !heldBack.has(cut))
    .flatMap(({ kept }) => spanOf(kept.filter(({ first, last }) => first < cutoff && last >= cutoff)) ?? []);
  const reach = spanOf(straddling);
  if (reach) {
    const title = `Up to ${formatDuration(cutoff - reach.first)} of older rows stay in ${counted(straddling.length, 'stream')}.`;
    notes.push(
      info(
        'segments-kept-whole',
        title,
        'Rows are stored in blocks called segments, and one that crosses the line is kept whole if it is short, or cannot be cut without loss.',
      ),
    );
  }

  const unsealed = ordinary.filter(({ oldLiveRows }) => oldLiveRows > 0);
  if (unsealed.length > 0) {
    const rows = sum(unsealed, (cut) => cut.oldLiveRows);
    const title = `Rows that are not yet sealed stay, including ${counted(rows, 'older row')}.`;
    const detail = `They are in ${nameStreams(unsealed)}. They can be sealed first or dropped${hint({ field: 'unsealed' })}, unless they cannot be read, or later rows need them.`;
    notes.push(info('unsealed-kept', title, detail));
  }

  const leaving = cuts.filter(({ dropped }) => dropped.length > 0);
  if (leaving.length > 0) {
    const title = `Among the rows that go are ${counted(totalRows(leaving.flatMap(({ dropped }) => dropped)), 'unsealed row')}.`;
    notes.push(warning('unsealed-dropped', title, `They are in ${nameStreams(leaving)}.`));
  }

  const supporting = selected.filter(({ needed }) => needed.length > 0);
  if (supporting.length > 0) {
    const segments = sum(supporting, ({ needed }) => needed.length);
    const detail = `They hold the labels of rows that stay, and are kept in ${nameStreams(supporting)}.`;
    notes.push(info('support-kept', `Labels are still needed from ${counted(segments, 'older segment')}.`, detail));
  }
  return notes;
}

export function holdNotes(cuts: readonly SourceCut[]): Note[] {
  const selected = cuts.filter(({ streams }) => streams.some(({ isSelected }) => isSelected));
  const found = selected.flatMap(({ source: { name }, pins, holds }) => {
    const since = (starts: readonly { from: bigint }[]): string =>
      formatTime(starts.map(({ from }) => from).reduce(earlier));
    const reasons = listed(pins.flatMap(({ reason }) => (reason ? `"${reason}"` : [])));
    const pinned = `A pin${reasons && `, ${reasons},`} holds it back, unless pins are ignored${hint({ field: 'ignorePins' })}.`;
    const names = consumersNamed(holds.map(({ consumer }) => consumer));
    const unread = `It has yet to be read by ${names}, which holds it back unless consumers are ignored${hint({ field: 'ignoreConsumers' })}.`;
    return [
      ...(pins.length > 0 ? [{ name, code: 'pinned' as const, since: since(pins), detail: pinned }] : []),
      ...(holds.length > 0 ? [{ name, code: 'unread' as const, since: since(holds), detail: unread }] : []),
    ];
  });
  return [...Map.groupBy(found, ({ since, detail }) => since + detail).values()].flatMap((alike) => {
    const keep = `${listed(alike.map(({ name }) => name))} ${alike.length > 1 ? 'keep' : 'keeps'}`;
    return alike
      .slice(0, 1)
      .map(({ code, since, detail }) => warning(code, `${keep} everything since ${since} UTC.`, detail));
  });
}

export function sizeNotes(bytes: number, maxBytes: number | undefined): Note[] {
  if (maxBytes === undefined || bytes <= maxBytes) return [];
  const detail = `About ${formatSize(bytes)} remains that this pass cannot remove.`;
  return [warning('size-not-reached', `The size does not come down to ${formatSize(maxBytes)}.`, detail)];
}
