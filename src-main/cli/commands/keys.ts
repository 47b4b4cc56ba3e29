import { Argument } from '@commander-js/extra-typings';
import { formatFingerprint, type Signer } from '../../contract/provenance.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import { print, printJson, table } from '../terminal.ts';

export const keys = options
  .command(
    'keys',
    "Show your key's fingerprint, or accept someone else's",
    'trust 34750f98bd59fcfc946da45aaabe933b --name "build server"',
  )
  .addArgument(
    new Argument('[action]', 'what to do').choices(['list', 'trust', 'distrust'] as const).default('list' as const),
  )
  .argument('[fingerprint...]', '32 hex digits, with or without spaces')
  .option('--name <name>', 'for trust: what to call the key')
  .action(async (action, groups, { name, json }) => {
    const fingerprint = groups.join('');
    const trusted = await (action === 'list'
      ? ask('trustedKeys', {})
      : action === 'trust'
        ? ask('trustKey', { fingerprint, name })
        : ask('distrustKey', { fingerprint }));
    if (json) printJson({ keys: trusted });
    else print(...linesOf(trusted));
  });

function linesOf(trusted: readonly Signer[]): string[] {
  const rows = trusted.map(({ fingerprint, trust, name }) => [
    formatFingerprint(fingerprint),
    trust === 'own' ? 'yours' : (name ?? ''),
  ]);
  return rows.length > 0
    ? table('ll', [['Fingerprint', 'Key'], ...rows])
    : ['There are no keys. Yours is made when you first sign.'];
}
