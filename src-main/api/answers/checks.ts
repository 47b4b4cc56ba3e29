import { verifyFile } from '../../operations/damage/verify.ts';
import type { Handlers } from './handler.ts';

export const answers = {
  verify: ({ file, deep = false }, job) => verifyFile(file, deep, job),
} satisfies Partial<Handlers>;
