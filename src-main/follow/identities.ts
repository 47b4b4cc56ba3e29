import type { SourceRecord } from '../archive/records.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { nameSources } from '../queries/source-names.ts';

type Identified = Pick<SourceRecord, 'uuid' | 'clockAnchor'>;

/** Early archives have no uuids, and the moment at which a source began stands in. */
export const kinOf = ({ uuid, clockAnchor }: Identified): string => uuid?.toLowerCase() ?? `begun at ${clockAnchor}`;

/** Names each source in a way that its copies share. Upstream's subscriber can leave two with one uuid. */
export function byIdentity<Source extends Identified>(sources: readonly Source[]): Map<string, Source> {
  const families = [...Map.groupBy(sources, kinOf)];
  return new Map(
    families.flatMap(([kin, family]) =>
      family.map((source, n) => [n === 0 ? kin : `${kin} ${n + 1}`, source] as const),
    ),
  );
}

export interface KnownSource {
  record: SourceRecord;
  identity: string;
  /** What tells it from the archive's other sources. */
  name: string;
}

export function knownSources(snapshot: Snapshot): KnownSource[] {
  const records = snapshot.sources();
  const names = nameSources(records);
  return [...byIdentity(records)].map(([identity, record]) => ({
    record,
    identity,
    name: names[records.indexOf(record)] ?? '',
  }));
}
