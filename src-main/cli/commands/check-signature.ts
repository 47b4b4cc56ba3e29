import { formatTime } from '../../common/time-format.ts';
import { holds, nameOfSigner, type SignatureCheck } from '../../contract/provenance.ts';
import { ask } from '../ask.ts';
import * as options from '../options.ts';
import { EXIT, print, printable, printJson, styled, table } from '../terminal.ts';

export const checkSignature = options
  .command(
    'check-signature',
    'Check that an archive or an export is as it was signed, and show where it came from',
    'parquet/',
  )
  .argument('<path>', "the archive, or the export's folder")
  .option('--require-trusted', 'also exit 3 unless you have accepted every key in the chain')
  .addOption(options.encoder)
  .action(async (file, { json, requireTrusted, encoder }) => {
    const check = await ask('checkSignature', { file }, encoder);
    if (json) printJson(check);
    else print(...linesOf(check));
    if (!holds(check.state) || (requireTrusted && !check.isTrusted)) process.exitCode = EXIT.incomplete;
  });

function linesOf({ headline, findings, caveats, signers, lineage, steps }: SignatureCheck): string[] {
  const history = steps.map((step) => [formatTime(step.time), step.summary, nameOfSigner(step.signer)]);
  return [
    styled('bold', `${headline}.`),
    ...findings.map(({ state, source, detail }) => {
      const words = source === null ? detail : `${source}: ${detail}`;
      return holds(state) ? printable(`- ${words}`) : styled('yellow', `! ${words}`);
    }),
    ...caveats.map((caveat) => styled('yellow', `! ${caveat}`)),
    ...signers
      .filter(({ trust }) => trust === 'unknown')
      .map(({ fingerprint }) =>
        styled(
          'yellow',
          `! A key is not trusted. Ask its owner for the fingerprint, and if it is this one: cambium keys trust ${fingerprint}`,
        ),
      ),
    ...(lineage === null
      ? []
      : ['', `Lineage: ${lineage}`, ...table('lll', [['Time (UTC)', 'Step', 'Signed by'], ...history])]),
  ];
}
