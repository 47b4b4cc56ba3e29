import type { CommandUnknownOpts } from '@commander-js/extra-typings';

/** In the order of the help. */
const LOADERS: Record<string, () => Promise<CommandUnknownOpts>> = {
  info: async () => (await import('./commands/info.ts')).info,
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
  seal: async () => (await import('./commands/seal.ts')).seal,
  trim: async () => (await import('./commands/trim.ts')).trim,
  compact: async () => (await import('./commands/compact.ts')).compact,
  evict: async () => (await import('./commands/evict.ts')).evict,
  restore: async () => (await import('./commands/restore.ts')).restore,
  combine: async () => (await import('./commands/combine.ts')).combine,
  edit: async () => (await import('./commands/edit.ts')).edit,
  drop: async () => (await import('./commands/drop.ts')).drop,
  copy: async () => (await import('./commands/copy.ts')).copy,
  recover: async () => (await import('./commands/recover.ts')).recover,
  import: async () => (await import('./commands/import.ts')).importFiles,
  export: async () => (await import('./commands/export.ts')).exportArchives,
  sign: async () => (await import('./commands/sign.ts')).sign,
  'check-signature': async () => (await import('./commands/check-signature.ts')).checkSignature,
  keys: async () => (await import('./commands/keys.ts')).keys,
  annotate: async () => (await import('./commands/annotate.ts')).annotate,
  notes: async () => (await import('./commands/notes.ts')).notes,
  sample: async () => (await import('./commands/sample.ts')).sample,
};

/** Only the one that is asked for, since each takes time to load. Help, and a wrong name, need them all. */
export function loadCommands(asked: string): Promise<CommandUnknownOpts[]> {
  const loaders = Object.entries(LOADERS).filter(([name]) => name === asked || !Object.hasOwn(LOADERS, asked));
  return Promise.all(loaders.map(([, load]) => load()));
}
