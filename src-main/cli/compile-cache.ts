// Keeps compiled code from one run to the next. Node does without it if the folder cannot be written.

import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { cacheFolder } from '../archive/user-folders.ts';

// Threads find it in the environment.
enableCompileCache((process.env.NODE_COMPILE_CACHE ??= join(cacheFolder, 'code')));
