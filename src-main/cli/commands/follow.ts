import { Command } from '@commander-js/extra-typings';
import { cellText, jsonObject } from '../../common/cell-text.ts';
import type { FollowedRow } from '../../contract/following.ts';
import { type Delivery, follow as consume } from '../../library/consumer/consumer.ts';
import { MOST_IN_FLIGHT } from '../../library/consumer/options.ts';
import { interrupted } from '../ask.ts';
import * as options from '../options.ts';
import { reportMissed } from '../rows-output.ts';

export const follow = options
  .withExample(new Command('follow'), 'app.dendro --as alerts --stream requests --where status=500')
  .description('Print rows as JSON Lines as they come, and carry on after a restart')
  .argument('<file>', 'the archive')
  .requiredOption('--as <name>', 'the consumer, whose position is remembered; those with one name share its streams')
  .addOption(options.start)
  .option('--until-end', 'stop after the rows that are there now')
  .addOption(options.to)
  .option('--limit <rows>', 'stop after this many', options.count)
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.column)
  .addOption(options.labels('--where <key=value>', 'only rows with this value'))
  .addOption(options.encoder)
  .action(async (file, flags) => {
    const { as: name, start, untilEnd, to, limit, where = [] } = flags;
    const consumer = await consume(file, {
      ...{ name, start, untilEnd, to, limit, columns: flags.column, encoders: flags.encoder },
      ...options.selectionOf(flags),
      filter: (row) =>
        [...where].every(([key, value]) => Object.hasOwn(row, key) && cellText(row[key] ?? null) === value),
      inFlight: MOST_IN_FLIGHT,
      onMissed: reportMissed,
      signal: interrupted,
    });
    const unprinted: Delivery[] = [];
    for await (const delivery of consumer) {
      if (unprinted.push(delivery) === 1) setImmediate(() => printAndAcknowledge(unprinted.splice(0)));
    }
  });

function printAndAcknowledge(deliveries: Delivery[]): void {
  process.stdout.write(
    deliveries.flatMap((delivery) => delivery.rows.map((row) => lineOf(delivery, row))).join(''),
    (error) => {
      // Newest first, so that each stream's position is stored once.
      if (!error) for (const { ack } of deliveries.reverse()) ack();
    },
  );
}

function lineOf({ source, stream, ts }: Delivery, row: FollowedRow): string {
  const members = { source, stream, ts: String(ts), row: jsonObject(Object.entries(row)) };
  return `${jsonObject(Object.entries(members)).json}\n`;
}
