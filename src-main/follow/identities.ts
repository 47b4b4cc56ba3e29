import type { SourceRecord } from '../archive/records.ts';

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
