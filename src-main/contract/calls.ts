// Every call that the engine answers. The window, the command line and the library all go through these.

import type { z } from 'zod';
import * as catalog from './calls/catalog.ts';
import * as following from './calls/following.ts';
import * as operations from './calls/operations.ts';
import * as provenance from './calls/provenance.ts';
import * as tables from './calls/tables.ts';
import type { selection, time } from './fields.ts';
import type { Progress } from './reports.ts';

export const requests = {
  ...catalog.requests,
  ...tables.requests,
  ...following.requests,
  ...provenance.requests,
  ...operations.requests,
};

type Results = catalog.Results & tables.Results & following.Results & provenance.Results & operations.Results;

export type Call = keyof typeof requests;
export type Request<Name extends Call> = z.infer<(typeof requests)[Name]>;
/** A request as a caller may write it, such as with an object for a map. */
export type Given<Name extends Call> = z.input<(typeof requests)[Name]>;
export type Result<Name extends Call> = Results[Name];
export type Selection = z.infer<typeof selection>;
export type Time = z.infer<typeof time>;

export interface CallOptions {
  /** Cancels the call, which then rejects with the kind `cancelled`, having changed nothing. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Modules that encode live rows which Cambium has no encoder for. Each must fit one of the call's sources. */
  encoders?: readonly (string | URL)[];
}
