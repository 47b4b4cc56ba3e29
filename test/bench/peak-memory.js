// Loaded into a measured process, to report its peak memory as it ends. As TypeScript it would slow that process down.

import { isMainThread } from 'node:worker_threads';

if (isMainThread) process.on('exit', () => console.error(`peak ${process.resourceUsage().maxRSS}`));
