import { JSON_START } from './files.ts';
import { execute } from './sql.ts';

/** Gives a `json` fixture's first source one event, with every key that Rezolus writes. */
export function withFullEvent(file) {
  const event = `{"timestamp":${JSON_START + 20_000_000_000n},"description":"Failover","kind":"incident","details":"Disk lost",
    "source":"valkey","node":"web-01","instance":2,"labels":{"rack":"r7","node":"old"},"duration_ns":5000000000,"id":null}`;
  execute(file, `UPDATE sources SET metadata = json_set(metadata, '$.events', '{"events":[${event}]}') WHERE id = 1`);
  return file;
}
