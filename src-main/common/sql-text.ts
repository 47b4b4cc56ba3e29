// Users' text inside SQL.

/** DuckDB takes neither an empty name nor a NUL. */
export const quoted = (name: string): string => `"${name.replaceAll('"', '""').replaceAll('\0', ' ') || ' '}"`;

export const literal = (text: string | null | undefined): string =>
  typeof text === 'string' ? `'${text.replaceAll("'", "''").replaceAll('\0', "' || chr(0) || '")}'` : 'NULL';

/**
 * The name by which a query can always ask for a series' column. A stored name will not do: it may be another series' too,
 * and which of them is `NAME#2` depends on the range and the sources.
 */
export const seriesColumn = (seriesId: string): string => `series:${seriesId.replace(/:\d+$/, '')}`;

export const seriesColumnsIn = (query: string): string[] => [...new Set(query.match(/(?<=")series:[\w-]{12}(?=")/g))];

/** Whether DuckDB prints values of this type without an offset. */
export const isUtcTimestamp = (type: string): boolean => /^TIMESTAMP(_[A-Z]+)?$/.test(type);
