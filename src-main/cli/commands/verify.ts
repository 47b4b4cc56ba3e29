import { formatSpan } from '../../common/time-format.ts';
import { counted } from '../../common/words.ts';
import { holds } from '../../contract/provenance.ts';
import { type Finding, hasDamage, type Verification } from '../../contract/verification.ts';
import { ask } from '../ask.ts';
import { forEachFile } from '../each-file.ts';
import { withFlags } from '../hints.ts';
import * as options from '../options.ts';
import { EXIT, printable, styled } from '../terminal.ts';

export const verify = options
  .command('verify', 'Check archives for damage', 'run.dendro --deep')
  .argument('<files...>', 'the archives, which are not changed')
  .option('--deep', 'also decode every segment and every row that is not yet sealed')
  .addOption(options.recursive)
  .addOption(options.encoder)
  .action(async (files, { deep, json, recursive, encoder }) => {
    const results = await forEachFile(
      files,
      { json, recursive },
      (file) => ask('verify', { file, deep }, encoder),
      verificationLines,
    );
    if (results.some(({ sound }) => !sound)) process.exitCode = EXIT.incomplete;
  });

function verificationLines(verification: Verification): string[] {
  const { file, sound, deep, sources, streams, segments, signature, findings } = verification;
  const checked = [counted(sources, 'source'), counted(streams, 'stream'), counted(segments, 'segment')].join(', ');
  const depth = deep ? '' : ' Segments were not decoded; --deep does that.';
  const signed = holds(signature) ? ' Its signature holds.' : '';
  const fault = hasDamage(verification) ? 'has damage.' : 'does not match its signature.';
  const verdict = sound ? `is sound: ${checked}.${signed}${depth}` : fault;
  return [`${styled('bold', file)} ${verdict}`, ...findings.map(findingLine)];
}

function findingLine({ level, detail, advice, hints, place, span }: Finding): string {
  const where = place ? `${place.stream} of ${place.sourceName}${span ? `, ${formatSpan(span)} UTC` : ''}: ` : '';
  const line = `${where}${detail} ${withFlags(advice, hints)}`;
  return level === 'error' ? styled('yellow', `! ${line}`) : printable(`- ${line}`);
}
