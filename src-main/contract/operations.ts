import type { Call } from './calls.ts';
import type { Plan } from './reports.ts';

/** Each call that changes or creates a file, and the call that plans it from the same request. */
export const PLAN_OF = {
  seal: 'planSeal',
  evict: 'planEvict',
  recover: 'planRecover',
  combine: 'planCombine',
  copy: 'planCopy',
  export: 'planExport',
  sample: 'planSample',
} as const satisfies Partial<Record<Call, Call>>;

export type Operation = keyof typeof PLAN_OF;
export type PlanCall<Name extends Operation> = (typeof PLAN_OF)[Name];

export const isOperation = (call: string): call is Operation => Object.hasOwn(PLAN_OF, call);

/** Whether running the plan deletes something for good. */
export function isPermanent(plan: Plan): boolean {
  if ('droppedRows' in plan) return plan.droppedRows > 0;
  return 'cutoff' in plan && (plan.segments > 0 || plan.after.callerEntries < plan.before.callerEntries);
}
