import { type Failure, fromFailure, toFailure } from '../common/errors.ts';
import { hint } from '../common/hints.ts';

const REMEDY = `Recover it into a new file${hint({ operation: 'recover', field: 'output' })} to save what can be read.`;

/** Whatever meets damage says how to go on. */
export const withRemedy = (failure: Failure): Failure =>
  failure.kind === 'damaged' ? toFailure(fromFailure(failure, REMEDY)) : failure;
