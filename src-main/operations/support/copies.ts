import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError } from '../../common/errors.ts';
import { hint } from '../../common/hints.ts';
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

/** For a job that finds a source by its uuid. Upstream's combine makes archives that have one twice. */
export function refuseTwins(snapshot: Snapshot): void {
  const uuids = snapshot.sources().flatMap(({ uuid }) => uuid ?? []);
  const twin = uuids.sort().find((uuid, index) => uuid === uuids[index - 1]);
  if (twin === undefined) return;
  const cause = `${snapshot.file} holds two copies of the source ${twin}`;
  throw new CambiumError('conflict', `${cause}. Join them first, by combining it${hint({ operation: 'combine' })}.`);
}
