// What the windows' jobs came to, kept by archive in the user's folder.

import { hash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { home } from '../archive/user-folders.ts';
import type { Reply } from '../common/errors.ts';
import { now } from '../common/time-parse.ts';
import type { PastJob } from '../contract/bridge.ts';
import type { Receipt } from '../contract/reports.ts';
import type { Verification } from '../contract/verification.ts';

const KEPT = 100;

const folderOf = async (file: string): Promise<string> =>
  join(home, 'receipts', hash('sha256', await realpath(file)).slice(0, 32));
const newestFirst = async (folder: string): Promise<string[]> =>
  (await readdir(folder))
    .sort()
    .reverse()
    .map((name) => join(folder, name));

/** Under each archive that the job read or made. Failing to is no reason to fail the job. */
export async function remember(call: PastJob['call'], request: unknown, reply: Reply<unknown>): Promise<void> {
  if ('failure' in reply && reply.failure.kind === 'cancelled') return;
  const outcome =
    'failure' in reply
      ? reply
      : call === 'verify'
        ? { verification: reply.value as Verification }
        : { receipt: reply.value as Receipt };
  const job: PastJob = { call, finished: now(), ...outcome };
  const { file, files, into, output } = Object(request) as Record<string, unknown>;
  const archives = [file, files, into, call === 'export' ? undefined : output]
    .flat()
    .filter((path) => typeof path === 'string');
  await Promise.allSettled(
    archives.map(async (archive) => {
      const folder = await folderOf(archive);
      await mkdir(folder, { recursive: true });
      // V8's format keeps bigints, and later versions read what earlier ones wrote.
      await writeFile(join(folder, `${job.finished}-${randomUUID()}`), serialize(job));
      for (const old of (await newestFirst(folder)).slice(KEPT)) await rm(old);
    }),
  );
}

/** One that cannot be read is passed over. */
export async function pastJobs(file: string): Promise<PastJob[]> {
  const paths = await folderOf(file)
    .then(newestFirst)
    .catch(() => []);
  const jobs = await Promise.allSettled(paths.map(async (path) => deserialize(await readFile(path)) as PastJob));
  return jobs.flatMap((job) => (job.status === 'fulfilled' ? job.value : []));
}
