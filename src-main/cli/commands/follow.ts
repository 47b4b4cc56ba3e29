import { Command } from '@commander-js/extra-typings';
import { jsonObject } from '../../common/cell-text.ts';
import type { FollowedRow } from '../../contract/following.ts';
import { type Delivery, follow as consume } from '../../library/consumer/consumer.ts';
import { MOST_IN_FLIGHT } from '../../library/consumer/options.ts';
import { interrupted } from '../ask.ts';
import { Conditions } from '../conditions.ts';
import * as options from '../options.ts';
import { reportMissed } from '../rows-output.ts';
import { inform } from '../terminal.ts';

export const follow = options
  .withExample(new Command('follow'), 'app.dendro --as alerts --stream requests --where status=500')
  .description('Print rows as JSON Lines as they come, and carry on after a restart')
  .argument('<file>', 'the archive')
  .option('--as <name>', 'remember the position under this name; those with one name share its streams')
  .addOption(options.start)
  .option('--until-end', 'stop after the rows that are there now')
  .addOption(options.to)
  .option(
    '--limit <deliveries>',
    'stop after this many; each is a row, or all the rows of one time in a long table',
    options.count,
  )
  .option('--sealed-only', 'wait for rows to be sealed, and so get them in strict time order')
  .addOption(options.source)
  .addOption(options.stream)
  .addOption(options.column)
  .addOption(options.repeatable('--where <key=value>', 'only rows with this value, or any of those given for a key'))
  .addOption(options.encoder)
  .action(async (file, flags) => {
    const { as: name, start, untilEnd, to, limit, sealedOnly } = flags;
    const where = new Conditions(flags.where ?? []);
    const consumer = await consume(file, {
      ...{ name, start, untilEnd, to, limit, sealedOnly, encoders: flags.encoder },
      ...options.selectionOf(flags),
      columns: flags.column && [...flags.column, ...where.keys],
      filter: (row) => where.matches(row),
      inFlight: MOST_IN_FLIGHT,
      onMissed: reportMissed,
      signal: interrupted,
    });
    const unprinted: Delivery[] = [];
    for await (const delivery of consumer) {
      if (unprinted.push(delivery) === 1) setImmediate(() => printAndAcknowledge(unprinted.splice(0)));
    }
    for (const key of where.unseenKeys) inform(`! No row had the key ${key}, so all were passed over.`);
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
