import { CambiumError } from '../../common/errors.ts';
import { formatQuantity } from '../../common/quantities.ts';
import { rowsAsText } from '../../common/row-text.ts';
import { labelKeysIn, tidyColumns } from '../../common/tidy.ts';
import { fieldTime, isoTime } from '../../common/time-format.ts';
import { formatCount } from '../../common/words.ts';
import type { QueryResult } from '../../contract/metrics.ts';
import type { Cell } from '../../contract/tables.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import * as output from '../rows-output.ts';
import { inform, print, printJson, table } from '../terminal.ts';
import { shownZone } from '../zone.ts';

type Series = QueryResult['series'][number];

const SUMMARY = ['count', 'min', 'mean', 'max'] as const;

export const query = options
  .command('query', 'Ask by metric, in PromQL', "run.dendro 'sum by (state) (irate(cpu_usage[5s]))' --summary")
  .usage('[options] <files...> <expression>')
  .argument(
    '<operands...>',
    "archives, folders of them, or Rezolus's .parquet and .rez files; and last, the expression",
  )
  .option('--step <duration>', "put points on multiples of this; by default, they lie at the samples' own times")
  .option('--summary', "give each series' count, least, mean and greatest value in place of its points")
  .option('--together', 'evaluate the sources as one, so that a sum adds them up')
  .addOption(output.format)
  .addOption(options.recursive)
  .addOption(options.source)
  .addOption(options.from)
  .addOption(options.to)
  .addOption(options.encoder)
  .action(
    async (
      operands,
      { recursive, step, summary, together, format, source: sources, from, to, json, encoder },
      command,
    ) => {
      const [files, expression = ''] = [operands.slice(0, -1), operands.at(-1)];
      if (files.length === 0) throw new CambiumError('usage', 'Name a file, and then an expression in quotes.');
      const found = await ask(
        'query',
        { files, recursive, expression, step, summary, together, sources, from, to },
        encoder,
      );
      if (json) printJson(found);
      else if (format !== 'table') await writeTidy(format, found.series);
      else if (found.series.length === 0) inform('No series has a point in this range.');
      else print(...tableLines(found.series, await shownZone(command)));
      output.reportLacking([found]);
    },
  );

/** A row for each point, or for each summary, with exact values in the stored unit. */
async function writeTidy(format: 'csv' | 'jsonl', all: readonly Series[]): Promise<void> {
  const measures = all[0]?.maxAt === undefined ? ['time', 'value'] : [...SUMMARY, 'maxAt'];
  const { names, labelCells } = tidyColumns(all, ['file', 'source'], [...measures, 'unit']);
  await output.write(rowsAsText(format, names, [], true));
  for (const series of all) {
    const own = [series.file, series.source, ...labelCells(series)];
    const rows: Cell[][] = series.points?.map(([time, value]) => [isoTime(time), value]) ?? [
      [...SUMMARY.map((figure) => series[figure] ?? null), isoTime(series.maxAt ?? 0n)],
    ];
    await output.write(
      rowsAsText(
        format,
        names,
        rows.map((row) => [...own, ...row, series.unit]),
        false,
      ),
    );
  }
}

/** For reading: rounded, in real units, and with only what tells the series apart. */
function tableLines(all: readonly Series[], { name: zone, local }: Awaited<ReturnType<typeof shownZone>>): string[] {
  const differs = (valueOf: (series: Series) => unknown): boolean => new Set(all.map(valueOf)).size > 1;
  const ownKeys = labelKeysIn(all).filter((key) => key === 'quantile' || differs(({ labels }) => labels.get(key)));
  const naming: [string, (series: Series) => string | null | undefined][] = [
    ...(differs(({ file }) => file) ? [['File', ({ file }: Series) => file] satisfies [string, unknown]] : []),
    ...(differs(({ source }) => source)
      ? [['Source', ({ source }: Series) => source] satisfies [string, unknown]]
      : []),
    ...ownKeys.map((key): [string, (series: Series) => string | undefined] => [key, ({ labels }) => labels.get(key)]),
  ];
  const shown = (time: bigint): string => fieldTime(local(time)).slice(0, 23);
  const isSummary = all[0]?.maxAt !== undefined;
  const rows = all.flatMap((series) => {
    const { points, unit, count = 0, min = 0, mean = 0, max = 0, maxAt = 0n } = series;
    const own = naming.map(([, valueOf]) => valueOf(series) ?? '');
    const summary = [formatCount(count), ...[min, mean, max].map((value) => formatQuantity(value, unit)), shown(maxAt)];
    return (
      points?.map(([time, value]) => [...own, shown(time), formatQuantity(value, unit, 4)]) ?? [[...own, ...summary]]
    );
  });
  const heading = isSummary ? ['Points', 'Least', 'Mean', 'Greatest', `At (${zone})`] : [`Time (${zone})`, 'Value'];
  return table('l'.repeat(naming.length) + (isSummary ? 'rrrrl' : 'lr'), [
    [...naming.map(([title]) => title), ...heading],
    ...rows,
  ]);
}
