// Binds a run to the plan that its user saw.

import { hash } from 'node:crypto';
import { CambiumError } from '../../common/errors.ts';
import { toJson } from '../../common/json.ts';

/** `effect` is whatever, given the same archives, decides what the job does. */
export const tokenOf = (archives: readonly { revision: string }[], effect: unknown): string =>
  hash('sha256', toJson([archives.map(({ revision }) => revision), effect])).slice(0, 16);

/** For a job whose effect is whatever its request says. Signing is no part of that. */
export function tokenOfRequest(archives: readonly { revision: string }[], request: object): string {
  const isEffect = ([field, value]: [string, unknown]): boolean =>
    value !== undefined && !['expect', 'sign', 'acceptChanges'].includes(field);
  return tokenOf(archives, Object.entries(request).filter(isEffect));
}

export function refuseIfStale(token: string, expect = token): void {
  if (expect === token) return;
  throw new CambiumError('changed', 'A file or the request has changed since the job was planned. Preview it again.');
}
