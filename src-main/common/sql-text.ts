// Users' text inside SQL.

/** DuckDB takes neither an empty name nor a NUL. */
export const quoted = (name: string): string => `"${name.replaceAll('"', '""').replaceAll('\0', ' ') || ' '}"`;

export const literal = (text: string | null | undefined): string =>
  typeof text === 'string' ? `'${text.replaceAll("'", "''").replaceAll('\0', "' || chr(0) || '")}'` : 'NULL';
