import { basename } from 'node:path';
import { formatDuration } from '../../common/duration.ts';
import { formatRange, formatSpan, formatTime } from '../../common/time-format.ts';
import { counted, formatCount, formatSize, listed, SAFE_BUT_UNREADABLE } from '../../common/words.ts';
import type { ArchiveInfo, SourceEvent, SourceInfo } from '../../contract/catalog.ts';
import { describeHole } from '../../contract/holes.ts';
import { bytesIn, labelsOf, liveRowsIn, rowsIn, streamsOf } from '../../contract/totals.ts';
import { ask } from '../ask.ts';
import { forEachFile } from '../each-file.ts';
import * as options from '../options.ts';
import { thinnedLines } from '../rows-output.ts';
import { EXIT, printable, styled, table } from '../terminal.ts';

const EVENTS_SHOWN = 10;

export const info = options
  .command('info', 'Show what archives hold', 'run.dendro')
  .argument('<files...>', 'the archives, or folders of them')
  .addOption(options.recursive)
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.encoder)
  .action(async (files, flags) => {
    const describe = (file: string): Promise<ArchiveInfo> =>
      ask('info', { file, ...options.selectionOf(flags) }, flags.encoder);
    const archives = await forEachFile(files, flags, describe, archiveLines);
    if (archives.some(({ holes }) => holes.length > 0)) process.exitCode = EXIT.incomplete;
  });

function archiveLines(archive: ArchiveInfo): string[] {
  const { file, schema, bytes, sources, walBytes, inUse, holes } = archive;
  const streams = streamsOf(sources);
  const totals = [
    counted(sources.length, 'source'),
    counted(streams.length, 'stream'),
    counted(rowsIn(streams), 'row'),
  ];
  const lines = [`${styled('bold', file)}  ${[...totals, formatSize(bytes), `schema ${schema}`].join(', ')}`];
  if (inUse) lines.push('Another program has this archive open.');
  if (walBytes > 0) {
    const advice = inUse === false ? 'cambium recover' : 'cambium copy';
    lines.push(
      styled(
        'yellow',
        `The newest rows are in the companion file ${basename(file)}-wal. Keep the two together, or use ${advice}.`,
      ),
    );
  }
  for (const hole of holes) lines.push(styled('yellow', `! ${describeHole(hole, sources)}.`));
  if (holes.length > 0) lines.push('The figures leave out what is damaged. cambium verify says what to do.');
  return [...lines, ...sources.flatMap((source) => ['', ...sourceLines(source)])];
}

function sourceLines(source: SourceInfo): string[] {
  const { streams, events } = source;
  const facts = [source.complete ? 'finished' : 'not finished', ...labelsOf(source), source.uuid ?? 'no uuid'];
  const rows = streams.map((stream) => [
    stream.name,
    ...[stream.segments, stream.sealedRows, stream.liveRows].map(formatCount),
    formatSize(bytesIn([stream])),
    formatSpan(stream),
  ]);
  const lines = [
    `${styled('bold', source.name)}  ${printable(facts.join('  '))}`,
    ...(rows.length > 0
      ? table('lrrrrl', [['Stream', 'Segments', 'Sealed', 'Not sealed', 'Size', 'Time (UTC)'], ...rows])
      : ['  No rows.']),
    ...events.slice(0, EVENTS_SHOWN).map(eventLine),
  ];
  for (const [since, alike] of Map.groupBy(source.frontiers, (frontier) => formatTime(frontier.since)))
    lines.push(
      printable(`  Retention removed rows before ${since} from ${listed(alike.map(({ stream }) => stream))}.`),
    );
  lines.push(...thinnedLines(source.thinned));
  for (const { from, to, reason } of source.pins)
    lines.push(printable(`  Pinned: ${formatRange({ from, to })}  ${reason}`));
  if (events.length > EVENTS_SHOWN) lines.push(`  and ${counted(events.length - EVENTS_SHOWN, 'more event')}`);
  if (source.encoder === null && liveRowsIn(streams) > 0) {
    const named = source.metadata.has('encoder') ? ` (encoder ${source.metadata.get('encoder') ?? ''})` : '';
    const fact = `Only the recorder can read the ${counted(liveRowsIn(streams), 'row')} not yet sealed${named}.`;
    lines.push(styled('yellow', `  ${fact} ${SAFE_BUT_UNREADABLE} If you have its encoder, add --encoder.`));
  }
  return lines;
}

function eventLine({ time, duration, description, kind, details, attributes }: SourceEvent): string {
  const lasted = duration === null ? null : `for ${formatDuration(duration)}`;
  const facts = [description, lasted, kind && `kind=${kind}`, ...labelsOf({ labels: attributes }), details];
  return printable(`  ◆ ${formatTime(time)}  ${facts.filter(Boolean).join('  ')}`);
}
