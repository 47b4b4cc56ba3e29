import type { SourceInfo } from '../../contract/catalog.ts';

/** Names the first two copies of one source among these, each given with the file that holds it. */
export function copiesOfOneSource(owners: ReadonlyMap<SourceInfo, { file: string }>): string | undefined {
  for (const [uuid, [first, second]] of Map.groupBy(owners, ([source]) => source.uuid)) {
    if (uuid === null || !first || !second) continue;
    const [[source, { file }], [, other]] = [first, second];
    const holders = file === other.file ? `${file} holds two` : `${file} and ${other.file} hold`;
    return `${holders} copies of the same source, ${source.name} (${uuid})`;
  }
  return undefined;
}
