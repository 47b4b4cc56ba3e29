// How dendro's records look on a page, which is all that is left to tell them by when the schema is gone.

export type Table = keyof typeof SHAPES;

/** A column that is the rowid is stored as null. */
const SHAPES = {
  sources: /^nttii([tn][in]{0,2})?$/,
  segments: /^it.{4}b[bn]?$/,
  wal: /^itii[bt]$/,
  clock_offsets: /^iii$/,
  caller_rows: /^iti[bt]$/,
  documents: /^nttt[tn]{2}i[in]$/,
  segment_indexes: /^itib$/,
};

const TABLES = Object.keys(SHAPES) as Table[];

/** An entry of one of these holds a record's source, stream, `seq` or time, and rowid. */
export const LISTINGS = {
  segments: 'sqlite_autoindex_segments_1',
  wal: 'sqlite_autoindex_wal_1',
  caller_rows: 'caller_rows_by_time',
};
export type ListedTable = keyof typeof LISTINGS;
export const isListed = (table: string): table is ListedTable => table in LISTINGS;
export const LISTING_SHAPE = 'itii';

/** Only `segment_indexes` has no rowid. */
export const tableOf = (shape: string, hasRowid: boolean): Table | undefined =>
  TABLES.find((table) => hasRowid === (table !== 'segment_indexes') && SHAPES[table].test(shape));

export const isOnlyInSchema5 = (table: Table | undefined, shape: string): boolean =>
  table === 'documents' || table === 'segment_indexes' || (table === 'segments' && shape.length === 7);
