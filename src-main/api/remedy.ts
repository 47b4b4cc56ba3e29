import type { Reply } from '../common/errors.ts';

/** Whatever meets damage says how to go on. */
export function withRemedy<Value>(reply: Reply<Value>): Reply<Value> {
  if (!('failure' in reply) || reply.failure.kind !== 'damaged') return reply;
  const message = `${reply.failure.message} Recover it into a new file (cambium recover -o) to save what can be read.`;
  return { failure: { ...reply.failure, message } };
}
