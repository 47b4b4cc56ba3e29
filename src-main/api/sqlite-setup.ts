// better-sqlite3 opens read-only media only by URI. It reads this once, as it loads, from the process's environment, so
// whatever starts a thread imports this first.
process.env.SQLITE_USE_URI = '1';
