// The build makes this from the grammar.

import type { LRParser } from '@lezer/lr';

export const parser: LRParser;
