import type { Call } from './calls.ts';

/** Each call that changes or creates a file, and the call that plans it from the same request. */
export const PLAN_OF = {
  seal: 'planSeal',
  evict: 'planEvict',
  restore: 'planRestore',
  trim: 'planTrim',
  compact: 'planCompact',
  edit: 'planEdit',
  drop: 'planDrop',
  recover: 'planRecover',
  combine: 'planCombine',
  copy: 'planCopy',
  export: 'planExport',
  import: 'planImport',
  sample: 'planSample',
  putDocument: 'planPutDocument',
  deleteDocument: 'planDeleteDocument',
  sign: 'planSign',
  annotate: 'planAnnotate',
} as const satisfies Partial<Record<Call, Call>>;

export type Operation = keyof typeof PLAN_OF;
export type PlanCall<Name extends Operation> = (typeof PLAN_OF)[Name];

export const isOperation = (call: string): call is Operation => Object.hasOwn(PLAN_OF, call);

/** These take no `sign`: they are always signed, or invent their rows. */
const UNSIGNABLE = ['sign', 'annotate', 'sample'] as const satisfies Operation[];
export type SignableOperation = Exclude<Operation, (typeof UNSIGNABLE)[number]>;

export const isSignable = (operation: Operation): operation is SignableOperation =>
  !UNSIGNABLE.some((each) => each === operation);
