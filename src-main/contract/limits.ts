/** What Cambium refuses to write. docs/formats.md lists these too. */
export const LIMITS = {
  /** One row, or one entry of the caller store. */
  rowBytes: 32e6,
  /** Rows that were handed to a writer and are not yet durable. */
  waitingBytes: 256e6,
  documentBytes: 32e6,
};
