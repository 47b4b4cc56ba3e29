import { Option } from '@commander-js/extra-typings';
import { formatSpan, isoTime } from '../../common/time-format.ts';
import { formatCount, formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { BYTES_FORMATS, type CallerEntry, type CallerName, type CallerPage } from '../../contract/catalog.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import { print, printable, printJson, styled, table } from '../terminal.ts';

export const caller = options
  .command('caller', "List the caller store's names, or show one name's entries", 'run.dendro notes')
  .argument('<file>', 'the archive')
  .argument('[name]', 'a name in its caller store')
  .addOption(options.source)
  .addOption(options.from)
  .addOption(options.to)
  .addOption(new Option('--format <format>', 'how to show values, instead of guessing').choices(BYTES_FORMATS))
  .action(async (file, name, { source: sources, from, to, format, json }) => {
    if (name === undefined) {
      const names = await ask('callerNames', { file, sources, from, to });
      if (json) printJson({ names });
      else print(...nameLines(names));
      return;
    }
    const entries = entriesOf({ file, sources, from, to, name, format });
    if (json) printJson({ name, entries: await Array.fromAsync(entries) });
    else for await (const entry of entries) print(...entryLines(entry));
  });

async function* entriesOf(request: Request<'callerEntries'>): AsyncGenerator<CallerEntry> {
  let page: CallerPage | undefined;
  do {
    page = await ask('callerEntries', { ...request, page: page?.next ?? undefined });
    yield* page.entries;
  } while (page.next !== null);
}

function nameLines(names: readonly CallerName[]): string[] {
  if (names.length === 0) return ['The caller store has no entries.'];
  const rows = names.map((each) => [
    each.sourceName,
    each.name,
    formatCount(each.entries),
    formatSize(each.bytes),
    formatSpan(each),
  ]);
  return table('llrrl', [['Source', 'Name', 'Entries', 'Size', 'Time (UTC)'], ...rows]);
}

function entryLines({ time, sourceName, value, format, text, truncated }: CallerEntry): string[] {
  return [
    styled('dim', `${isoTime(time)}  ${sourceName}  ${formatSize(value.length)}  ${format}`),
    ...text.split(/\r?\n/).map((line) => `  ${printable(line.replaceAll('\t', '  '))}`),
    ...(truncated ? ['  … (--json has the whole value)'] : []),
  ];
}
