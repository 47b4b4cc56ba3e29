// An export is built in a hidden folder and moved into place once it is whole.

import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { exists, folderObstacle, isClutter, isFolder, rename, syncFolder, temporaryIn } from '../../archive/disk.ts';
import { codeOf, explain, explaining } from '../../archive/failures.ts';
import { nameTaken, occupantOf } from '../../archive/publish-file.ts';
import { attempt, CambiumError, refuse } from '../../common/errors.ts';
import { counted } from '../../common/words.ts';
import { type ExportFacts, MANIFEST, RECEIPTS_FILE } from '../../contract/exports.ts';
import type { Note } from '../../contract/reports.ts';
import type { Job } from '../support/job.ts';
import * as output from '../support/output.ts';
import { warning } from '../support/reporting.ts';

/** What an earlier export wrote. Only paths of the shape that exports have are believed. */
const earlierFiles = z.array(z.object({ path: z.string().regex(/^([^./\\]+\/)?[^./\\]+\.(parquet|csv|jsonl|om)$/) }));
const earlierManifest = z.object({
  files: earlierFiles,
  callerStore: earlierFiles.default([]),
  layout: z.never().optional(),
});

/** Whichever export has moved its files under this name is the only one that may put them in place. */
const SAVING = '.cambium-saving';
/** That takes a moment, so only a kill leaves it there for longer. */
const SAVING_MILLISECONDS = 60_000;

/** An export's manifest stands for it. */
export const folderOf = (request: Parameters<typeof output.outputOf>[0]): output.Output =>
  output.outputOf(request, markerOf(request.output));

const markerOf = (folder: string): string => (exists(folder) && !isFolder(folder) ? folder : join(folder, MANIFEST));

/** The folder that must take new entries: the output itself if it exists. */
export const hostFolder = (folder: string): string => (isFolder(folder) ? resolve(folder) : dirname(resolve(folder)));

export function obstacleTo(target: output.Destination): CambiumError | undefined {
  return folderObstacle(hostFolder(target.output)) ?? output.inputObstacle(target) ?? occupantObstacle(target);
}

function occupantObstacle({ output: folder, force }: output.Destination): CambiumError | undefined {
  if (!exists(folder)) return undefined;
  if (!isFolder(folder)) return inTheWay(`${folder} is a file, and an export is a folder`);
  if (!filesOfEarlierExport(folder))
    return inTheWay(`${folder} has a ${MANIFEST} that is not an export's, or is a dataset's`);
  const isEmpty = explaining(folder, () => fs.readdirSync(folder)).every(isClutter);
  return force || isEmpty ? undefined : output.outputExists(`The folder ${folder} already exists, and is not empty`);
}

/** `fill` writes into the folder that it is given, and returns a report of its files. */
export async function publishFolder<Report extends Pick<ExportFacts, 'files' | 'callerStore'>>(
  target: output.Destination,
  job: Job,
  fill: (staging: string) => Promise<Report>,
): Promise<Report> {
  refuse(obstacleTo(target));
  const folder = resolve(target.output);
  const host = hostFolder(folder);
  let staging = temporaryIn(host);
  try {
    fs.mkdirSync(staging);
    const report = await fill(staging);
    const paths = [...[...report.files, ...report.callerStore].map(({ path }) => path), MANIFEST];
    output.lastLook(target, job);
    if (host === folder) {
      staging = claimFolder(folder, staging);
      mergeInto(target, staging, paths, job);
    } else {
      renameUnlessTaken(staging, folder, folder);
    }
    job.aftermath = 'changed';
    new Set([host, ...paths.map((path) => dirname(join(folder, path)))]).forEach(syncFolder);
    return report;
  } catch (error) {
    throw explain(error, target.output);
  } finally {
    explaining(target.output, () => fs.rmSync(staging, { recursive: true, force: true }));
  }
}

/** Renaming a folder replaces only an empty one. */
function renameUnlessTaken(from: string, to: string, folder: string): void {
  try {
    rename(from, to);
  } catch (error) {
    throw ['ENOTEMPTY', 'EEXIST', 'ENOTDIR', 'EPERM'].includes(codeOf(error)) && exists(to) ? nameTaken(folder) : error;
  }
}

/** Returns where the staged files then are. */
function claimFolder(folder: string, staging: string): string {
  const claim = join(folder, SAVING);
  const age = Date.now() - (fs.statSync(claim, { throwIfNoEntry: false })?.ctimeMs ?? Infinity);
  if (age > SAVING_MILLISECONDS) fs.rmSync(claim, { recursive: true, force: true });
  renameUnlessTaken(staging, claim, folder);
  return claim;
}

/** Replaces an earlier export's files, and leaves everything else in the folder alone. */
function mergeInto(target: output.Destination, staging: string, paths: readonly string[], job: Job): void {
  if (occupantOf(markerOf(target.output)) !== target.occupant) throw nameTaken(target.output);
  refuse(occupantObstacle(target));
  const inFolder = (path: string): string => join(target.output, path);
  const stale = (filesOfEarlierExport(target.output) ?? []).filter((path) => !paths.includes(path)).map(inFolder);
  for (const path of [...paths.map(inFolder), ...stale]) {
    if (isFolder(path)) throw inTheWay(`${path} is a folder`);
    if (exists(dirname(path))) refuse(folderObstacle(dirname(path)));
    refuse(output.inputObstacle({ ...target, output: path }));
  }

  const wasExport = exists(inFolder(MANIFEST));
  job.aftermath = 'changed';
  // While there is no manifest, a half-replaced export cannot pass for a whole one.
  for (const path of [inFolder(MANIFEST), ...(wasExport ? [inFolder(RECEIPTS_FILE)] : []), ...stale])
    fs.rmSync(path, { force: true });
  for (const path of paths) {
    fs.mkdirSync(dirname(inFolder(path)), { recursive: true });
    rename(join(staging, path), inFolder(path));
  }
  for (const emptied of new Set(stale.map((path) => dirname(path)))) {
    if (isFolder(emptied) && fs.readdirSync(emptied).length === 0) fs.rmdirSync(emptied);
  }
}

/** What replacing an earlier export in the folder comes to. Ask before publishing. */
export function replacementNotes({ output: folder, force }: output.Destination): Note[] {
  const earlier = force && isFolder(folder) ? (filesOfEarlierExport(folder) ?? []) : [];
  if (earlier.length === 0) return [];
  const title = `This replaces an earlier export of ${counted(earlier.length, 'file')}.`;
  return [
    warning(
      'files-replaced',
      title,
      'All of them go, even those of other streams, and so does their signature. Any other files in the folder stay.',
    ),
  ];
}

/** Undefined if the folder's manifest is something else's. */
function filesOfEarlierExport(folder: string): string[] | undefined {
  const path = join(folder, MANIFEST);
  if (!exists(path)) return [];
  const earlier = attempt(() => earlierManifest.parse(JSON.parse(fs.readFileSync(path, 'utf8'))));
  return earlier && [...earlier.files, ...earlier.callerStore].map((file) => file.path);
}

const inTheWay = (what: string): CambiumError => new CambiumError('conflict', `${what}. Choose another folder.`);
