/** In the metadata of each source that retention has put in a cold archive. */
export const COLD_KEY = 'cambium.cold';

/** Cambium 0.1.0 marked none, so the names that its window suggested count too. */
export const isColdArchive = (file: string, sources: readonly { metadata: ReadonlyMap<string, string> }[]): boolean =>
  sources.some(({ metadata }) => metadata.has(COLD_KEY)) || /(^|[./\\])cold\.dendro$/i.test(file);
