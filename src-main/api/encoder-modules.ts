// How a caller names an encoder's module: by a path, or by a `file:` URL.

import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { path } from '../contract/fields.ts';

const fileUrl = z.instanceof(URL).refine(({ protocol }) => protocol === 'file:', 'must be a file: URL');

export const encoderModule = z
  .union([path, fileUrl], 'must be a path or a file: URL')
  .transform((module) =>
    module instanceof URL || module.startsWith('file:') ? fileURLToPath(module) : resolve(module),
  );

export const encoderModules = z.array(encoderModule).readonly().default([]);
