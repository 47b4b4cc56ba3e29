// Works out what a run adds to a dataset.

import { join } from 'node:path';
import type { Snapshot } from '../../../archive/snapshot.ts';
import { getOrAdd, sortedEntries } from '../../../common/collections.ts';
import { toJson } from '../../../common/json.ts';
import type { Request } from '../../../contract/calls.ts';
import type { SourceInfo } from '../../../contract/catalog.ts';
import { uuidDerivedFrom } from '../../support/derived-uuid.ts';
import type { Job } from '../../support/job.ts';
import { type ExportSurvey, type StreamFile, surveyExport } from '../survey.ts';
import { HeldTimes } from './held.ts';
import type { Manifest } from './manifest.ts';
import { type Offer, offersOf, Schemas } from './schemas.ts';

export interface DatasetSurvey extends ExportSurvey {
  /** As it was when the run began. */
  manifest: Manifest;
  schemas: Schemas;
  /** Each with its place in the file's shape. */
  offers: Map<StreamFile, (Offer & { place: number })[]>;
  uuidOf: (source: SourceInfo) => string;
}

export function surveyDataset(
  request: Request<'export'>,
  inputs: readonly Snapshot[],
  manifest: Manifest,
  job: Job,
): DatasetSurvey {
  const uuids = new Map<SourceInfo, string>();
  const held = new HeldTimes();
  const published = Map.groupBy(
    manifest.files.map((file) => ({ ...file, path: join(request.output, file.path) })),
    ({ source, stream }) => `${source} ${stream}`,
  );
  const survey = surveyExport(inputs, { ...request, readable: true }, job, {
    heldIn: (snapshot, source, stream) => {
      const files = published.get(`${getOrAdd(uuids, source, () => uuidFor(snapshot, source))} ${stream}`) ?? [];
      return (span) => held.within(files, span);
    },
  });
  const uuidOf = (source: SourceInfo): string =>
    getOrAdd(uuids, source, () => uuidFor(survey.owners.get(source), source));

  const schemas = new Schemas(request.output, manifest);
  const offers: DatasetSurvey['offers'] = new Map();
  const files = survey.files.map((plain) => {
    const {
      survey: { stream, source, encoder },
      shape,
    } = plain;
    const schema = schemas.of(stream.name);
    const file = { ...plain, path: `tables/${schema.name}/source=${uuidOf(source)}` };
    const own = offersOf(shape.columns).flatMap((offer, place) =>
      offer.originalName === encoder?.timeColumn ? [] : { ...offer, place },
    );
    schema.accept(own);
    offers.set(file, own);
    return file;
  });
  return { ...survey, files, manifest, schemas, offers, uuidOf };
}

/** It becomes part of a path. A source without a proper one gets the same one in every run. */
function uuidFor(snapshot: Snapshot | undefined, { id, uuid, labels }: SourceInfo): string {
  if (uuid !== null && /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(uuid)) return uuid.toLowerCase();
  const anchor = snapshot?.sources().find((source) => source.id === id)?.clockAnchor;
  return uuidDerivedFrom(uuid ?? toJson([id, anchor, sortedEntries(labels)]));
}
