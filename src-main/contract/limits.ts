/** The most that Cambium writes. docs/formats.md lists these too. */
export const LIMITS = {
  /** One row, or one entry of the caller store. */
  rowBytes: 32e6,
  /** Rows that were handed to a writer and are not yet durable. */
  waitingBytes: 256e6,
  documentBytes: 32e6,
  /** Keys that get a column in one JSON segment. The rest share one. */
  jsonColumns: 5000,
};
