// Signs an archive or an export as it is.

import { randomUUID } from 'node:crypto';
import { basename, join, resolve } from 'node:path';
import { exists, folderObstacle, isFolder } from '../../archive/disk.ts';
import { readArchive } from '../../archive/read.ts';
import { CambiumError, refuse } from '../../common/errors.ts';
import { counted } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import {
  MANIFEST,
  type Note,
  type Plan,
  type Report,
  type SignFacts,
  type SignPlan,
  type SignReceipt,
} from '../../contract/reports.ts';
import { liveRowsIn, streamsOf } from '../../contract/totals.ts';
import { filesIn } from '../../provenance/exports.ts';
import { SigningKey } from '../../provenance/signing-key.ts';
import { chainsIn } from '../../provenance/sources.ts';
import { describeSources } from '../../views/catalog.ts';
import { placeOf } from '../../views/omissions.ts';
import { commandLine } from '../support/command-line.ts';
import * as inPlace from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import { spaceIn } from '../support/output.ts';
import { asBlocked, info, totalRows, type Untimed, warning } from '../support/reporting.ts';
import { type SignedStep, signArchive, signExport } from './extend.ts';
import { type Input, inputOfExport, inputsOfArchive } from './inputs.ts';
import { inputNotes, keyNotes, signedWith } from './warnings.ts';

interface Survey extends Pick<Plan, 'space' | 'blocked'> {
  found: Omit<Report, 'headline'> & SignFacts;
}

export async function planSign({ file }: Request<'sign'>, job: Job): Promise<SignPlan> {
  const { found, ...readiness } = await survey(file, job);
  return {
    ...found,
    ...readiness,
    headline: `${basename(resolve(file))} will be signed`,
    notes: [...found.notes, ...keyNotes()],
    permanent: false,
  };
}

export async function sign({ file }: Request<'sign'>, job: Job): Promise<Untimed<SignReceipt>> {
  const { blocked, found } = await survey(file, job);
  if (blocked) throw new CambiumError(blocked.kind, blocked.message);
  const [name, key] = [basename(resolve(file)), SigningKey.obtain()];
  const stepOf = (inputs: Input[]): SignedStep => {
    found.notes.push(...inputNotes(inputs));
    return { id: randomUUID(), key, operation: 'sign', summary: `Signed ${name}`, parameters: {}, inputs };
  };
  if (isFolder(file)) await signExport(file, job, (now) => stepOf([inputOfExport(file, now)]));
  else await signArchive(file, job, (now) => stepOf(inputsOfArchive(file, now)));
  return { ...found, headline: `Signed ${name}`, outcome: 'done', checks: [signedWith(key)] };
}

async function survey(file: string, job: Job): Promise<Survey> {
  const common = { operation: 'sign' as const, leftOut: [], command: commandLine('sign', [file]) };
  if (isFolder(file)) {
    if (!exists(join(file, MANIFEST)))
      refuse(new CambiumError('usage', `${file} is a folder without a ${MANIFEST}, so it is not an export.`));
    const summary = `The signature covers ${counted(filesIn(file).length, 'file')}.`;
    const readiness = { space: { needed: 0, available: spaceIn(file) }, blocked: asBlocked(folderObstacle(file)) };
    return { ...readiness, found: { ...common, summary, notes: [], rows: 0, streams: [] } };
  }
  return readArchive(file, (snapshot) => {
    const sources = describeSources(snapshot, job.encoders);
    if (sources.length === 0) refuse(new CambiumError('no-match', `${basename(file)} has no source to sign.`));
    const streams = sources.flatMap((source) =>
      source.streams.flatMap(({ name, first, seal, sealedRows, bytes }) =>
        seal === null ? [] : { ...placeOf(snapshot, source, name), first, last: seal - 1n, rows: sealedRows, bytes },
      ),
    );
    const notes = caveats(
      liveRowsIn(streamsOf(sources)),
      chainsIn(snapshot).flatMap(({ store }) => store.flaws).length,
    );
    const summary = `The signature covers the labels and ${counted(totalRows(streams), 'sealed row')} of ${counted(sources.length, 'source')}.`;
    const found = { ...common, summary, notes, rows: totalRows(streams), streams };
    return { ...inPlace.readiness([inPlace.basisOf(snapshot)], 0), found };
  });
}

function caveats(liveRows: number, flaws: number): Note[] {
  return [
    ...(liveRows > 0
      ? [
          info(
            'unsealed-kept',
            `It does not cover ${counted(liveRows, 'unsealed row')}.`,
            'Seal first to have them signed.',
          ),
        ]
      : []),
    ...(flaws > 0
      ? [
          warning(
            'set-aside',
            `It has ${counted(flaws, 'unsound receipt')}.`,
            'They move to other metadata keys, with all that builds on them.',
          ),
        ]
      : []),
  ];
}
