// An export is built in a hidden folder and moved into place once it is whole.

import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { explaining } from '../../archive/failures.ts';
import { CambiumError } from '../../common/errors.ts';
import type { ExportFacts } from '../../contract/reports.ts';
import * as output from '../support/output.ts';

export const MANIFEST = 'manifest.json';

export interface FolderTarget {
  output: string;
  force?: boolean;
  /** The real paths of the archives. */
  inputs: readonly string[];
}

/** What an earlier export wrote. Only paths of the shape that exports have are believed. */
const earlierManifest = z.object({
  files: z.array(z.object({ path: z.string().regex(/^[^./\\]+\/[^./\\]+\.parquet$/) })),
});

/** The folder that must take new entries: the output itself if it exists. */
export const hostFolder = ({ output: folder }: FolderTarget): string =>
  output.isFolder(folder) ? resolve(folder) : dirname(resolve(folder));

export function obstacleTo(target: FolderTarget): CambiumError | undefined {
  return (
    output.folderObstacle(hostFolder(target)) ??
    output.inputObstacle(target.output, target.inputs) ??
    occupantObstacle(target)
  );
}

function occupantObstacle({ output: folder, force }: FolderTarget): CambiumError | undefined {
  if (!output.exists(folder)) return undefined;
  if (!output.isFolder(folder))
    return new CambiumError('conflict', `${folder} is a file, and an export is a folder. Choose another name.`);
  const isEmpty = explaining(folder, () => fs.readdirSync(folder)).length === 0;
  return force || isEmpty ? undefined : output.outputExists(`The folder ${folder} is not empty`);
}

/** `fill` writes into the folder that it is given, and returns a report of its files. */
export function publishFolder<Report extends Pick<ExportFacts, 'files'>>(
  target: FolderTarget,
  fill: (staging: string) => Report,
): Report {
  const obstacle = obstacleTo(target);
  if (obstacle) throw obstacle;

  const folder = resolve(target.output);
  const host = hostFolder(target);
  const staging = output.temporaryIn(host);
  return explaining(target.output, () => {
    try {
      fs.mkdirSync(staging);
      const report = fill(staging);
      const paths = [...report.files.map(({ path }) => path), MANIFEST];
      if (host === folder) mergeInto(folder, staging, paths, target.inputs);
      else fs.renameSync(staging, folder);
      for (const changed of new Set([host, ...paths.map((path) => dirname(join(folder, path)))]))
        output.syncFolder(changed);
      return report;
    } finally {
      fs.rmSync(staging, { recursive: true, force: true });
    }
  });
}

/** Replaces an earlier export's files, and leaves everything else in the folder alone. */
function mergeInto(folder: string, staging: string, paths: readonly string[], inputs: readonly string[]): void {
  const stale = filesOfEarlierExport(folder).filter((path) => !paths.includes(path));
  for (const path of [...paths, ...stale].map((each) => join(folder, each))) {
    const isInTheWay = (output.exists(dirname(path)) && !output.isFolder(dirname(path))) || output.isFolder(path);
    if (isInTheWay)
      throw new CambiumError('conflict', `Something else is in the way of ${path}. Choose another folder.`);
    const obstacle = output.inputObstacle(path, inputs);
    if (obstacle) throw obstacle;
  }

  // While there is no manifest, a half-replaced export cannot pass for a whole one.
  for (const path of [MANIFEST, ...stale]) fs.rmSync(join(folder, path), { force: true });
  for (const path of paths) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.renameSync(join(staging, path), join(folder, path));
  }
  for (const emptied of new Set(stale.map((path) => dirname(join(folder, path))))) {
    if (output.isFolder(emptied) && fs.readdirSync(emptied).length === 0) fs.rmdirSync(emptied);
  }
}

function filesOfEarlierExport(folder: string): string[] {
  try {
    return earlierManifest
      .parse(JSON.parse(fs.readFileSync(join(folder, MANIFEST), 'utf8')))
      .files.map(({ path }) => path);
  } catch {
    return [];
  }
}
