import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { OPERATION_NAMES, OPERATIONS } from '../contract/operations.ts';

type Loader = () => Promise<CommandUnknownOpts>;

const declared = OPERATION_NAMES.filter((name) => 'summary' in OPERATIONS[name].command).map(
  (name): [string, Loader] => [name, async () => (await import('./operation-command.ts')).operationCommand(name)],
);

/** The help's headings, each with its commands in order. */
const GROUPS: Record<string, string[]> = {
  'Look at a recording:': ['sample', 'info', 'metrics', 'query', 'compare', 'rows', 'sql', 'coverage', 'caller'],
  'Share it, or bring data in:': ['report', 'trim', 'export', 'copy', 'combine', 'import'],
  'Keep archives small:': ['maintain', 'evict', 'thin', 'restore', 'seal', 'compact', 'drop'],
  'Check and mend:': ['verify', 'recover'],
  'Describe and sign:': ['edit', 'documents', 'annotate', 'notes', 'sign', 'check-signature', 'keys'],
  'Record and follow:': ['record', 'follow', 'consumers', 'publish', 'subscribe'],
};

const LOADERS: Record<string, Loader> = {
  info: async () => (await import('./commands/info.ts')).info,
  metrics: async () => (await import('./commands/metrics.ts')).metrics,
  query: async () => (await import('./commands/query.ts')).query,
  compare: async () => (await import('./commands/compare.ts')).compare,
  rows: async () => (await import('./commands/rows.ts')).rows,
  sql: async () => (await import('./commands/sql.ts')).sql,
  coverage: async () => (await import('./commands/coverage.ts')).coverage,
  caller: async () => (await import('./commands/caller.ts')).caller,
  documents: async () => (await import('./commands/documents.ts')).documents,
  verify: async () => (await import('./commands/verify.ts')).verify,
  record: async () => (await import('./commands/record.ts')).record,
  follow: async () => (await import('./commands/follow.ts')).follow,
  consumers: async () => (await import('./commands/consumers.ts')).consumers,
  publish: async () => (await import('./commands/publish.ts')).publish,
  subscribe: async () => (await import('./commands/subscribe.ts')).subscribe,
  ...Object.fromEntries(declared),
  restore: async () => (await import('./commands/restore.ts')).restore,
  report: async () => (await import('./commands/report.ts')).report,
  'check-signature': async () => (await import('./commands/check-signature.ts')).checkSignature,
  keys: async () => (await import('./commands/keys.ts')).keys,
  notes: async () => (await import('./commands/notes.ts')).notes,
};

const ORDER = Object.values(GROUPS).flat();

const headingOf = (name: string): string =>
  Object.keys(GROUPS).find((heading) => GROUPS[heading]?.includes(name)) ?? '';

/** Only the one that is asked for, since each takes time to load. Help, and a wrong name, need them all. */
export function loadCommands(asked: string): Promise<CommandUnknownOpts[]> {
  const loaders = Object.entries(LOADERS)
    .filter(([name]) => name === asked || !Object.hasOwn(LOADERS, asked))
    .sort(([one], [other]) => ORDER.indexOf(one) - ORDER.indexOf(other));
  return Promise.all(loaders.map(async ([name, load]) => (await load()).helpGroup(headingOf(name))));
}
