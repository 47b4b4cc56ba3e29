import { extname } from 'node:path';

/** A thread's entry point, which lies beside this file in the source and in the build. */
export const threadFile = (name: 'worker' | 'host' | 'pool-worker'): URL =>
  new URL(name + extname(import.meta.url), import.meta.url);
