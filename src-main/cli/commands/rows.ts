import { toJson } from '../../common/json.ts';
import { rowsAsText } from '../../common/row-text.ts';
import type { ColumnInfo, Lacking, RowsPage } from '../../contract/tables.ts';
import { labelsOf } from '../../contract/totals.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import * as output from '../rows-output.ts';
import { printJson } from '../terminal.ts';

export const rows = options
  .command('rows', "Print a stream's rows, sealed or not", 'run.dendro --stream cpu_usage --from end-1m --format csv')
  .argument('<file>', 'the archive')
  .requiredOption('--stream <glob>', 'the stream, or several')
  .addOption(options.source)
  .addOption(options.column)
  .addOption(options.from)
  .addOption(options.to)
  .option('--limit <rows>', 'stop after this many', options.count)
  .addOption(output.format)
  .addOption(options.encoder)
  .action(async (file, { stream, source: sources, column: columns, from, to, limit, format, json, encoder }) => {
    const lacking: RowsPage[] = [];
    const all: RowsPage['rows'][] = [];
    let page: RowsPage | undefined;
    do {
      page = await ask(
        'rows',
        { file, stream, sources, columns, from, to, limit, page: page?.next ?? undefined },
        encoder,
      );
      if (json) all.push(page.rows);
      else if (format === 'table')
        await output.write(`${output.tableLines(page.columns.map(titleOf), page.rows).join('\n')}\n`);
      else
        await output.write(
          rowsAsText(
            format,
            page.columns.map(({ name }) => name),
            page.rows,
            lacking.length === 0,
          ),
        );
      lacking.push({ ...page, rows: [] });
    } while (page.next !== null);
    if (json) printJson({ columns: page.columns, rows: all.flat(), ...merged(lacking) });
    output.reportLacking(lacking);
  });

/** Several pages may name one piece. */
function merged(answers: readonly Lacking[]): Lacking {
  const distinct = <Item>(items: Item[]): Item[] => [...new Map(items.map((item) => [toJson(item), item])).values()];
  return {
    leftOut: distinct(answers.flatMap(({ leftOut }) => leftOut)),
    holes: distinct(answers.flatMap(({ holes }) => holes)),
    uncut: distinct(answers.flatMap(({ uncut }) => uncut)),
  };
}

/** A stored name such as `226x1` tells a person nothing. */
const titleOf = (column: ColumnInfo): string =>
  column.labels.size > 0 ? `${column.metric}{${labelsOf(column).join()}}` : column.metric;
