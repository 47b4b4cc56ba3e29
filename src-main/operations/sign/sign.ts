// Signs an archive or an export as it is.

import { randomUUID } from 'node:crypto';
import { basename, join, resolve } from 'node:path';
import { exists, folderObstacle, isFolder } from '../../archive/disk.ts';
import { readArchive } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError } from '../../common/errors.ts';
import { counted } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { MANIFEST } from '../../contract/exports.ts';
import type { Note, Plan, Report, SignFacts, SignPlan, SignReceipt } from '../../contract/reports.ts';
import { liveRowsIn, streamsOf } from '../../contract/totals.ts';
import { filesIn } from '../../provenance/exports.ts';
import { SigningKey } from '../../provenance/signing-key.ts';
import { chainsIn, type SourceChain } from '../../provenance/sources.ts';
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
  const [{ found, ...readiness }, chains] = isFolder(file)
    ? [surveyExport(file), []]
    : await readArchive(file, (snapshot) => [surveyArchive(snapshot, job), chainsIn(snapshot)] as const);
  return {
    ...found,
    ...readiness,
    headline: `${basename(resolve(file))} will be signed`,
    notes: [...found.notes, ...flawNotes(chains), ...keyNotes()],
    permanent: false,
  };
}

export async function sign({ file }: Request<'sign'>, job: Job): Promise<Untimed<SignReceipt>> {
  const isExport = isFolder(file);
  const { blocked, found } = isExport
    ? surveyExport(file)
    : await readArchive(file, (snapshot) => surveyArchive(snapshot, job));
  if (blocked) throw new CambiumError(blocked.kind, blocked.message);
  const [name, key] = [basename(resolve(file)), SigningKey.obtain()];
  const stepOf = (inputs: Input[], chains: readonly SourceChain[]): SignedStep => {
    found.notes.push(...flawNotes(chains), ...inputNotes(inputs));
    return { id: randomUUID(), key, operation: 'sign', summary: `Signed ${name}`, parameters: {}, inputs };
  };
  if (isExport) await signExport(file, job, (now) => stepOf([inputOfExport(file, now)], []));
  else await signArchive(file, job, (now) => stepOf(inputsOfArchive(file, now), now.sources));
  return { ...found, headline: `Signed ${name}`, outcome: 'done', checks: [signedWith(key)] };
}

const commonTo = (file: string): Pick<Survey['found'], 'operation' | 'leftOut' | 'command'> => ({
  operation: 'sign',
  leftOut: [],
  command: commandLine('sign', [file]),
});

function surveyExport(folder: string): Survey {
  if (!exists(join(folder, MANIFEST)))
    throw new CambiumError('usage', `${folder} is a folder without a ${MANIFEST}, so it is not an export.`);
  const summary = `The signature covers ${counted(filesIn(folder).length, 'file')}.`;
  return {
    space: { needed: 0, available: spaceIn(folder) },
    blocked: asBlocked(folderObstacle(folder)),
    found: { ...commonTo(folder), summary, notes: [], rows: 0, streams: [] },
  };
}

function surveyArchive(snapshot: Snapshot, job: Job): Survey {
  const sources = describeSources(snapshot, job.encoders);
  if (sources.length === 0) throw new CambiumError('no-match', `${basename(snapshot.file)} has no source to sign.`);
  const streams = sources.flatMap((source) =>
    source.streams.flatMap(({ name, first, seal, sealedRows, bytes }) =>
      seal === null ? [] : { ...placeOf(snapshot, source, name), first, last: seal - 1n, rows: sealedRows, bytes },
    ),
  );
  const notes = unsealedNotes(liveRowsIn(streamsOf(sources)));
  const summary = `The signature covers the labels and ${counted(totalRows(streams), 'sealed row')} of ${counted(sources.length, 'source')}.`;
  const found = { ...commonTo(snapshot.file), summary, notes, rows: totalRows(streams), streams };
  return { ...inPlace.readiness([inPlace.basisOf(snapshot)], 0), found };
}

function unsealedNotes(liveRows: number): Note[] {
  const title = `It does not cover ${counted(liveRows, 'unsealed row')}.`;
  return liveRows > 0 ? [info('unsealed-kept', title, 'Seal first to have them signed.')] : [];
}

function flawNotes(chains: readonly SourceChain[]): Note[] {
  const flaws = chains.flatMap(({ store }) => store.flaws).length;
  const detail = 'They move to other metadata keys, with all that builds on them.';
  return flaws > 0 ? [warning('set-aside', `It has ${counted(flaws, 'unsound receipt')}.`, detail)] : [];
}
