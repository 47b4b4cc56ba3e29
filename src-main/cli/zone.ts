// `--tz`, for every command that takes a time.

import { type CommandUnknownOpts, Option } from '@commander-js/extra-typings';
import { withOffset } from '../common/time-parse.ts';
import type { TimeZone } from '../common/time-zone.ts';

/** Gives the command's times their offset before the engine sees them. */
export function addZone(command: CommandUnknownOpts): void {
  const timed = command.options.filter(({ flags }) => /<(time|where|from\.\.to)>/.test(flags));
  if (timed.length === 0) return;
  if (!command.options.some(({ long }) => long === '--tz'))
    command.addOption(new Option('--tz <zone>', 'the zone of times that have no offset, such as Europe/Berlin'));
  command.hook('preAction', async () => {
    const zone = await zoneOf(command);
    if (!zone) return;
    for (const key of timed.map((option) => option.attributeName())) {
      const typed = command.getOptionValue(key);
      if (typeof typed === 'string')
        command.setOptionValue(
          key,
          typed
            .split('..')
            .map((each) => withOffset(each, { rows: undefined, zone }))
            .join('..'),
        );
    }
  });
}

async function zoneOf(command: CommandUnknownOpts): Promise<TimeZone | undefined> {
  const name = command.getOptionValue('tz');
  return typeof name === 'string' ? new (await import('../common/time-zone.ts')).TimeZone(name) : undefined;
}

/** For printing times. `local` gives what the zone's clocks show, counted as if it were UTC. */
export async function shownZone(
  command: CommandUnknownOpts,
): Promise<{ name: string; local: (time: bigint) => bigint }> {
  const zone = await zoneOf(command);
  return { name: zone?.name ?? 'UTC', local: (time) => zone?.localOf(time) ?? time };
}
