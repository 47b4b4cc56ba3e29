// What all threads must agree on, so whatever starts one imports this first.

import '../archive/own-use.ts';

// better-sqlite3 opens a file as immutable only by URI. It reads this once, as it loads, from the process's environment.
process.env.SQLITE_USE_URI = '1';
