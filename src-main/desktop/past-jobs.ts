// What the windows' jobs came to, kept by archive in the user's folder.

import { fromReply, type Reply, toReply } from '../common/errors.ts';
import { now } from '../common/time-parse.ts';
import type { PastJob } from '../contract/bridge.ts';
import type { Receipt } from '../contract/operations.ts';
import type { Verification } from '../contract/verification.ts';
import { stampOf } from './archive-stamp.ts';
import { folderOf, type JobFolder, jobFolders } from './job-folders.ts';
import { withMovedPaths } from './moved-paths.ts';

/** Runs a job, and keeps its outcome under each archive that it read or made. Failing to is no reason to fail the job. */
export async function remembering(
  call: PastJob['call'],
  request: unknown,
  run: () => Promise<unknown>,
  signal?: AbortSignal,
): Promise<unknown> {
  const { file, files, into, output } = Object(request) as Record<string, unknown>;
  // An archive that has come from another disk is known by its contents, which the job may change.
  const inputs = await foldersOf([file, files, into].flat(), signal);
  const reply = await toReply(run);
  if ('failure' in reply && reply.failure.kind === 'cancelled') return fromReply(reply);

  const job: PastJob = { call, finished: now(), ...outcomeOf(call, reply) };
  const outputs = await foldersOf(call === 'export' || call === 'report' || 'failure' in reply ? [] : [output]);
  await Promise.allSettled(
    [...inputs, ...outputs].map(async ([archive, folder]) => {
      const stamp = (await stampOf(archive)) ?? folder.stamp;
      folder.add({ ...job, file: archive });
      folder.restamp(stamp);
    }),
  );
  return fromReply(reply);
}

/** Newest first. They name the archive as `file`, whatever it was called then. */
export async function pastJobs(file: string): Promise<PastJob[]> {
  const folder = (await foldersOf([file])).get(file);
  return folder?.jobs().map(({ file: then, ...job }) => withMovedPaths(job, then, file)) ?? [];
}

function outcomeOf(call: PastJob['call'], reply: Reply<unknown>): Omit<PastJob, 'call' | 'finished'> {
  if ('failure' in reply) return reply;
  return call === 'verify' ? { verification: reply.value as Verification } : { receipt: reply.value as Receipt };
}

/** Of those that are the paths of files. */
async function foldersOf(paths: readonly unknown[], signal?: AbortSignal): Promise<Map<string, JobFolder>> {
  const files = paths.filter((path) => typeof path === 'string');
  try {
    const stamps = await Promise.all(files.map(async (file) => ({ file, stamp: await stampOf(file, signal) })));
    const known = files.length > 0 ? jobFolders() : [];
    return new Map(stamps.flatMap(({ file, stamp }) => (stamp ? [[file, folderOf(file, stamp, known)]] : [])));
  } catch (error) {
    console.warn('Receipts cannot be read:', error);
    return new Map();
  }
}
