// Stands in for `api/thread-files.ts` where tests run the source.

import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from './files.ts';

export const threadFile = (name) => pathToFileURL(join(ROOT, 'dist', `${name}.js`));
