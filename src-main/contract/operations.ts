// Every operation: a call that changes or creates a file, and has a plan that is made from the same request.

import type { Declaration } from './operations/declaration.ts';
import { IN_PLACE } from './operations/in-place.ts';
import { METADATA } from './operations/metadata.ts';
import { NEW_FILES } from './operations/new-files.ts';

export type Declared = typeof IN_PLACE & typeof NEW_FILES & typeof METADATA;
export type Operation = keyof Declared;
export type Plan<Name extends Operation = Operation> = NonNullable<Declared[Name]['reports']>[0];
export type Receipt<Name extends Operation = Operation> = NonNullable<Declared[Name]['reports']>[1];
export type PlanCall<Name extends Operation> = `plan${Capitalize<Name>}`;

export const OPERATIONS: Record<Operation, Declaration> = { ...IN_PLACE, ...NEW_FILES, ...METADATA };
export const OPERATION_NAMES = Object.keys(OPERATIONS) as Operation[];

export const isOperation = (call: string): call is Operation => Object.hasOwn(OPERATIONS, call);
export const isSignable = (name: Operation): boolean => 'sign' in OPERATIONS[name].request.shape;

export const planCall = <Name extends Operation>(name: Name): PlanCall<Name> =>
  `plan${name.charAt(0).toUpperCase()}${name.slice(1)}` as PlanCall<Name>;

/** The operation that a call runs or plans. */
export const operationOf = (call: string): Operation | undefined =>
  OPERATION_NAMES.find((name) => call === name || call === planCall(name));
