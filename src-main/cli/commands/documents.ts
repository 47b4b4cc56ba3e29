import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { Argument, Option } from '@commander-js/extra-typings';
import { explain } from '../../archive/failures.ts';
import { CambiumError } from '../../common/errors.ts';
import { formatTime } from '../../common/time-format.ts';
import { formatSize } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { DocumentRevision, HistoryEntry } from '../../contract/catalog.ts';
import { COMMON_FLAGS } from '../../contract/flags.ts';
import { ask } from '../ask.ts';
import { perform } from '../operation.ts';
import * as options from '../options.ts';
import { print, printable, printJson, table } from '../terminal.ts';

const ACTIONS = ['list', 'show', 'history', 'put', 'delete'] as const;

export const documents = options
  .command(
    'documents',
    "List, show, put or delete an archive's JSON documents",
    'run.dendro put dashboard latency latency.json --schema dashboard/1',
  )
  .argument('<file>', 'the archive')
  .addArgument(new Argument('[action]', 'what to do').choices(ACTIONS).default('list' as const))
  .argument('[kind]', "the document's kind")
  .argument('[name]', 'its name')
  .argument('[body]', 'for put: the file that holds its JSON, instead of standard input')
  .option(...COMMON_FLAGS.bodySchema, 'json')
  .option('--with-deleted', 'for list: deleted documents too, whose revisions are kept')
  .option('--revision <uuid>', 'for show: an earlier revision')
  .option(...COMMON_FLAGS.ifCurrent)
  .addOption(new Option('--if-absent', 'for put: refuse if the document exists').conflicts('ifCurrent'))
  .option(...COMMON_FLAGS.sign)
  .option(...COMMON_FLAGS.acceptChanges)
  .addOption(options.dryRun)
  .action(async (file, action, kind, name, body, flags) => {
    if (action === 'list') {
      const current = await ask('documents', { file, kind, withDeleted: flags.withDeleted });
      if (flags.json) printJson({ documents: current });
      else print(...listLines(current));
      return;
    }
    if (kind === undefined || name === undefined)
      throw new CambiumError('usage', `Name the document: cambium documents FILE ${action} KIND NAME.`);
    const document = { file, kind, name };
    const { sign, acceptChanges } = flags;
    const change = { ...document, sign, acceptChanges, ifCurrent: flags.ifAbsent ? null : flags.ifCurrent };
    if (action === 'put')
      await perform('putDocument', { ...change, schema: flags.schema, body: await textOf(body) }, flags);
    else if (action === 'delete') await perform('deleteDocument', change, flags);
    else if (action === 'show') await show(document, flags);
    else if (flags.json) printJson({ revisions: await ask('documentHistory', document) });
    else print(...historyLines(await ask('documentHistory', document)));
  });

async function show(document: Request<'documentHistory'>, flags: { revision?: string; json?: boolean }): Promise<void> {
  const history = await ask('documentHistory', document);
  const shown = flags.revision === undefined ? history.at(-1) : history.find(({ uuid }) => uuid === flags.revision);
  const subject = `The document ${document.kind}/${document.name}`;
  if (!shown) throw new CambiumError('no-match', `${subject} has no such revision. Its history lists them.`);
  if (shown.body === null) throw new CambiumError('no-match', `${subject} was deleted. Its history has what it was.`);
  if (flags.json) printJson(shown);
  else if (process.stdout.isTTY) print(...shown.body.replaceAll('\t', '  ').trimEnd().split(/\r?\n/).map(printable));
  else process.stdout.write(shown.body);
}

async function textOf(file = '-'): Promise<string> {
  const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch((error: unknown) => {
    throw explain(error, file);
  });
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new CambiumError('usage', "The document's body is not UTF-8 text.");
  }
}

const sizeOf = ({ body }: DocumentRevision): string => (body === null ? '' : formatSize(Buffer.byteLength(body)));

function listLines(current: readonly DocumentRevision[]): string[] {
  if (current.length === 0) return ['There are no documents.'];
  const rows = current.map((each) => [
    each.kind,
    each.name,
    each.schema ?? '',
    sizeOf(each) || 'deleted',
    formatTime(each.created),
    each.uuid,
  ]);
  return table('lllrll', [['Kind', 'Name', 'Schema', 'Size', 'Written (UTC)', 'Revision'], ...rows]);
}

function historyLines(history: readonly HistoryEntry[]): string[] {
  const stateOf = (entry: HistoryEntry): string =>
    [entry.body === null && 'deletion', entry.displaced && 'displaced by a fork', entry === history.at(-1) && 'current']
      .filter(Boolean)
      .join(', ');
  const rows = history.map((each) => [
    each.uuid,
    formatTime(each.created),
    each.schema ?? '',
    sizeOf(each),
    stateOf(each),
  ]);
  return table('lllrl', [['Revision', 'Written (UTC)', 'Schema', 'Size', ''], ...rows]);
}
