import type { z } from 'zod';
import { CambiumError } from '../common/errors.ts';

/** Checks a call's argument with the schema that also gives its type. */
export function validate<Valid>(call: string, schema: z.ZodType<Valid>, argument: unknown): Valid {
  const { success, data, error } = schema.safeParse(argument);
  if (success) return data;
  const problems = error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new CambiumError('usage', `The arguments to ${call} are wrong: ${problems.join('; ')}.`);
}
