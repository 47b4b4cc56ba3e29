// Signs an archive or an export as it is.

import { randomUUID } from 'node:crypto';
import { basename, join, resolve } from 'node:path';
import { exists, folderObstacle, isFolder } from '../../archive/disk.ts';
import { locate } from '../../archive/identify.ts';
import { occupantOf } from '../../archive/publish-file.ts';
import { readArchive } from '../../archive/read.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { CambiumError, fromFailure, refuse } from '../../common/errors.ts';
import { counted } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import { MANIFEST } from '../../contract/exports.ts';
import type { Plan } from '../../contract/operations.ts';
import type { SignFacts, SignPlan, SignReceipt } from '../../contract/facts.ts';
import type { Draft, Note, Report } from '../../contract/reports.ts';
import { filesIn } from '../../provenance/exports.ts';
import { SigningKey } from '../../provenance/signing-key.ts';
import { chainsIn, type SourceChain } from '../../provenance/sources.ts';
import { describeSources } from '../../queries/catalog.ts';
import * as inPlace from '../support/in-place.ts';
import type { Job } from '../support/job.ts';
import { spaceIn } from '../support/output.ts';
import { refuseIfStale, tokenOf } from '../support/plan-token.ts';
import { asBlocked, totalRows, warning, wholeStreams } from '../support/reporting.ts';
import { type SignedStep, signArchive, signExport } from './extend.ts';
import { type Input, inputOfExport, inputsOfArchive, signedAmong, surveyInputs } from './inputs.ts';
import { inputNotes, keyNotes, obstacleToSigning, signedWith } from './warnings.ts';

interface Survey extends Pick<Plan, 'space' | 'blocked'> {
  found: Omit<Report, 'headline'> & SignFacts;
}

/** A user who accepts a change accepts the one that the plan found. */
const planToken = (file: string): string =>
  tokenOf([], occupantOf(isFolder(file) ? join(file, MANIFEST) : locate(file)));

export async function plan(request: Request<'sign'>, job: Job): Promise<Draft<SignPlan>> {
  const { file } = request;
  const token = planToken(file);
  const [{ found, ...readiness }, chains] = isFolder(file)
    ? [surveyExport(file), []]
    : await readArchive(file, (snapshot) => [surveyArchive(snapshot, job), chainsIn(snapshot)] as const);
  const inputs = await surveyInputs(await signedAmong([file]), job);
  return {
    ...found,
    ...readiness,
    blocked: readiness.blocked ?? asBlocked(obstacleToSigning(inputs, request)),
    token,
    headline: `${basename(resolve(file))} will be signed`,
    notes: [...found.notes, ...flawNotes(chains), ...inputNotes(inputs), ...keyNotes()],
    permanent: false,
  };
}

export async function run(request: Request<'sign'>, job: Job): Promise<Draft<SignReceipt>> {
  const { file } = request;
  refuseIfStale(planToken(file), request.expect);
  const isExport = isFolder(file);
  const { blocked, found } = isExport
    ? surveyExport(file)
    : await readArchive(file, (snapshot) => surveyArchive(snapshot, job));
  if (blocked) throw fromFailure(blocked);
  const [name, key] = [basename(resolve(file)), SigningKey.obtain()];
  const stepOf = (inputs: Input[], chains: readonly SourceChain[]): SignedStep => {
    refuse(obstacleToSigning(inputs, request));
    found.notes.push(...flawNotes(chains), ...inputNotes(inputs));
    return { id: randomUUID(), key, operation: 'sign', summary: `Signed ${name}`, parameters: {}, inputs };
  };
  if (isExport) await signExport(file, job, (now) => stepOf([inputOfExport(file, now)], []));
  else await signArchive(file, job, (now) => stepOf(inputsOfArchive(file, now), now.sources));
  return { ...found, headline: `Signed ${name}`, outcome: 'done', checks: [signedWith(key)] };
}

function surveyExport(folder: string): Survey {
  if (!exists(join(folder, MANIFEST)))
    throw new CambiumError('usage', `${folder} is a folder without a ${MANIFEST}, so it is not an export.`);
  const summary = `The signature covers ${counted(filesIn(folder).length, 'file')}.`;
  return {
    space: { needed: 0, available: spaceIn(folder) },
    blocked: asBlocked(folderObstacle(folder)),
    found: { operation: 'sign', leftOut: [], summary, notes: [], rows: 0, streams: [] },
  };
}

function surveyArchive(snapshot: Snapshot, job: Job): Survey {
  const sources = describeSources(snapshot, job.encoders);
  if (sources.length === 0) throw new CambiumError('no-match', `${basename(snapshot.file)} has no source to sign.`);
  const streams = wholeStreams(snapshot, sources);
  const summary = `The signature covers ${counted(totalRows(streams), 'row')} of ${counted(sources.length, 'source')}, and all that describes them.`;
  const found: Survey['found'] = {
    operation: 'sign',
    leftOut: [],
    summary,
    notes: [],
    rows: totalRows(streams),
    streams,
  };
  return { ...inPlace.readiness([inPlace.basisOf(snapshot)], 0), found };
}

function flawNotes(chains: readonly SourceChain[]): Note[] {
  const flaws = chains.flatMap(({ store }) => store.flaws).length;
  const detail = 'They move to other metadata keys, with all that builds on them.';
  return flaws > 0 ? [warning('set-aside', `It has ${counted(flaws, 'unsound receipt')}.`, detail)] : [];
}
