// Binds a run to the plan that its user saw.

import { hash } from 'node:crypto';
import { CambiumError } from '../../common/errors.ts';
import { toJson } from '../../common/json.ts';

/** `effect` is whatever, given the same archives, decides what the job does. */
export const tokenOf = (archives: readonly { revision: string }[], effect: unknown): string =>
  hash('sha256', toJson([archives.map(({ revision }) => revision), effect])).slice(0, 16);

export function refuseIfStale(token: string, expect = token): void {
  if (expect === token) return;
  throw new CambiumError('changed', 'A file or the request has changed since the job was planned. Preview it again.');
}
