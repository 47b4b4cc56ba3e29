// Every call that the engine answers. The window, the command line and the library all go through these.

import type { z } from 'zod';
import * as catalog from './calls/catalog.ts';
import * as checks from './calls/checks.ts';
import * as following from './calls/following.ts';
import * as metrics from './calls/metrics.ts';
import * as provenance from './calls/provenance.ts';
import * as tables from './calls/tables.ts';
import type { selection, time } from './fields.ts';
import { type Declared, type Operation, operationOf, type Plan, type PlanCall, type Receipt } from './operations.ts';
import type { Progress } from './reports.ts';

/** The calls that are not operations. The code that answers a group is loaded as one. */
const GROUPS = { catalog, tables, metrics, following, provenance, checks };

export type QuestionGroup = keyof typeof GROUPS;
export type QuestionIn<Group extends QuestionGroup> = keyof (typeof GROUPS)[Group]['requests'] & Question;

/** Each one's group and request schema, by name. */
export const QUESTIONS = Object.fromEntries(
  Object.entries(GROUPS).flatMap(([group, { requests }]) =>
    Object.entries<z.ZodType>(requests).map(([name, request]) => [name, { group, request }]),
  ),
) as Record<Question, { group: QuestionGroup; request: z.ZodType }>;

type Questions = typeof catalog.requests &
  typeof tables.requests &
  typeof metrics.requests &
  typeof following.requests &
  typeof provenance.requests &
  typeof checks.requests;
type Schemas = Questions & { [Name in Operation as Name | PlanCall<Name>]: Declared[Name]['request'] };
type Answers = catalog.Results &
  tables.Results &
  metrics.Results &
  following.Results &
  provenance.Results &
  checks.Results;
type Results = Answers & { [Name in Operation]: Receipt<Name> } & { [Name in Operation as PlanCall<Name>]: Plan<Name> };

export type Question = keyof Questions;
export type Call = Question | Operation | PlanCall<Operation>;
export const isCall = (name: string): name is Call => Object.hasOwn(QUESTIONS, name) || operationOf(name) !== undefined;

export type Request<Name extends Call> = z.infer<Schemas[Name]>;
/** A request as a caller may write it, such as with an object for a map. */
export type Given<Name extends Call> = z.input<Schemas[Name]>;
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
