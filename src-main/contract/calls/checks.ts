// The call that looks for damage.

import { z } from 'zod';
import { file, flag } from '../fields.ts';
import type { Verification } from '../verification.ts';

export const requests = { verify: z.strictObject({ ...file, deep: flag }) };

export interface Results {
  verify: Verification;
}
