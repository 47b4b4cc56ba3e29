// A dataset has each time of a stream once, so copies of a source must agree: with each other, and with what it has.

import { hash } from 'node:crypto';
import { join } from 'node:path';
import { type Field, Table } from '@uwdata/flechette';
import { RawFile } from '../../../archive/pages/raw-file.ts';
import { sortedEntries, sum } from '../../../common/collections.ts';
import { CambiumError, ignoring, isUnreadable, refuse } from '../../../common/errors.ts';
import { covers, includes, overlap, type Span, spanOf, spanOfTimes, touches } from '../../../common/span.ts';
import { formatSpan } from '../../../common/time-format.ts';
import { counted } from '../../../common/words.ts';
import { digestRows, meaningOf } from '../../../encoders/digest.ts';
import type { ColumnMeaning, Encoder } from '../../../encoders/encoder.ts';
import { rowsWhere, timesIn } from '../../../encoders/rewrite.ts';
import { decode } from '../../../parquet/codec.ts';
import { ParquetReader } from '../../../parquet/reader.ts';
import { ColumnChoice } from '../../../stream/column-choice.ts';
import { livePieces, type Piece, storedPieces } from '../../../stream/piece.ts';
import type { Scan } from '../../../stream/scan.ts';
import { tailOf } from '../../../stream/tail.ts';
import { unsettled } from '../../content/conflicts.ts';
import { excerptOf, liveWithin } from '../../content/excerpt.ts';
import { joinCopies } from '../../content/join.ts';
import type { Job } from '../../support/job.ts';
import { type Manifest, valuesLacking } from './manifest.ts';
import { TIME_FIELDS } from './schemas.ts';
import type { DatasetSurvey } from './survey.ts';

/** Small segments are compared together, since each comparison decodes a row group of the dataset. */
const ROWS_AT_ONCE = 100_000;

const ADVICE = 'Combine the copies, choosing the one to believe, and export the result to a new dataset.';

/** Throws if any two disagree. Returns the segments that the dataset will then be known to agree with. */
export function requireAgreement(survey: DatasetSurvey, folder: string, job: Job): Manifest['segments'] {
  const timed = survey.surveys.filter(({ encoder, stream }) => encoder?.timeColumn && stream.supports === null);
  for (const copies of Map.groupBy(timed, ({ source, stream }) => `${survey.uuidOf(source)} ${stream.name}`).values())
    if (copies.length > 1) compareCopies(survey, copies, job);
  return timed.map((stream) => compareWithDataset(survey, stream, folder, job));
}

function compareCopies({ range }: DatasetSurvey, copies: readonly Scan[], job: Job): void {
  const excerpts = copies.map(({ reader: { snapshot, source, place } }) => {
    const pieces = storedPieces(snapshot, place).filter((piece) => touches(range, piece));
    const streams = new Map([[place.stream, { pieces, live: liveWithin(snapshot, place, range) }]]);
    return excerptOf(snapshot, source, { streams, callerRanges: new Map(), clockOffsets: range });
  });
  const { conflicts } = joinCopies(excerpts, job, (step) => job.step(step, 0));
  refuse(
    unsettled(
      conflicts.filter((conflict) => touches(range, conflict)),
      [],
      ADVICE,
    ),
  );
}

function compareWithDataset(survey: DatasetSurvey, own: Scan, folder: string, job: Job): Manifest['segments'][number] {
  const { manifest, range } = survey;
  const [{ snapshot }, source, { stream }] = [own.reader, survey.uuidOf(own.source), own.place];
  const isOwn = (entry: { source: string; stream: string | null }): boolean =>
    entry.source === source && entry.stream === stream;
  const files = manifest.files.filter(isOwn);
  const isHeld = (span: Span): boolean => touches(range, span) && files.some((file) => overlap(file, span));
  const known = new Set(manifest.segments.filter(isOwn).flatMap(({ digests }) => digests.split(' ')));
  const tail = tailOf(own.source, stream, job.encoders);

  const digests: string[] = [];
  const unknown = storedPieces(snapshot, own.place).filter((piece) => {
    if (!touches(range, piece) || own.leftOut.some((rows) => overlap(rows, piece))) return false;
    job.step(`Comparing ${stream} with the dataset`, 0);
    const digest = hash('sha256', piece.read().bytes, 'base64url').slice(0, 16);
    if (covers(range, piece)) digests.push(digest);
    return !known.has(digest) && isHeld(piece);
  });
  const live = snapshot.liveTotals(own.place, range);
  const unsealed =
    tail && live && isHeld(live) ? livePieces(snapshot, tail, job.throwIfCancelled).pieces.filter(isHeld) : [];

  // A row that the dataset is known to lack a value of differs, though no copy disagrees.
  let excused = sum(manifest.lacking.filter(isOwn), valuesLacking);
  for (const pieces of inBatches([...unknown, ...unsealed])) {
    job.throwIfCancelled();
    const differing = tail ? differingTimes(tail.encoder, pieces, files, manifest, folder) : [];
    const times = differing.filter((time) => includes(range, time));
    const span = spanOfTimes(times);
    if (!span || (excused -= times.length) >= 0) continue;
    const where = `${counted(times.length, 'row')} of ${stream} of ${own.source.name}, ${formatSpan(span)} UTC`;
    throw new CambiumError('conflict', `${snapshot.file} and the dataset disagree about ${where}. ${ADVICE}`);
  }
  return { source, stream, digests: digests.join(' ') };
}

function* inBatches(pieces: readonly Piece[]): Generator<Piece[]> {
  let [batch, rows]: [Piece[], number] = [[], 0];
  for (const piece of pieces) {
    batch.push(piece);
    if ((rows += piece.rows) < ROWS_AT_ONCE && piece.bytes < 2 ** 20) continue;
    yield batch;
    [batch, rows] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** A dataset may have more columns than a copy that was trimmed, so only those of the pieces count. */
function differingTimes(
  encoder: Encoder,
  pieces: readonly Piece[],
  files: Manifest['files'],
  manifest: Manifest,
  folder: string,
): bigint[] {
  const choice = ColumnChoice.of(manifest.columnPatterns);
  const compared = new Set<string>();
  const ours = new Map<bigint, string>();
  const offered = (field: Field): ColumnMeaning | undefined => {
    const meaning = choice?.choose([field], encoder).size === 0 ? undefined : seriesOf(encoder, field);
    if (meaning) compared.add(meaning.identity);
    return meaning;
  };
  for (const piece of pieces) {
    // The export reports one that is damaged, and takes none of its rows.
    const digests = ignoring(isUnreadable, () => digestRows(encoder, decode(piece.read().bytes), offered));
    for (const [time, digest] of digests ?? []) ours.set(time, digest);
  }
  const span = spanOf(pieces);
  const held = files
    .filter((file) => span && overlap(file, span))
    .values()
    .flatMap((file) =>
      heldRows(join(folder, file.path), fieldsOf(manifest, file.table), encoder.timeColumn ?? '', ours),
    );
  const theirs = digestRows(encoder, held, (field) => {
    const meaning = seriesOf(encoder, field);
    return meaning && compared.has(meaning.identity) ? meaning : undefined;
  });
  return [...(theirs ?? [])].flatMap(([time, digest]) => (ours.get(time) === digest ? [] : time));
}

/** Sources that share a table store one series under different names, so a column goes by what it holds. */
function seriesOf(encoder: Encoder, field: Field): ColumnMeaning | undefined {
  if (field.name === encoder.timeColumn) return undefined;
  if (!encoder.describe) return meaningOf(encoder, field);
  const facts = encoder.describe(field, { metric: field.name, labels: new Map(), unit: null, kind: 'other' });
  return (
    facts && { ...meaningOf(encoder, field), identity: JSON.stringify([facts.metric, sortedEntries(facts.labels)]) }
  );
}

const fieldsOf = ({ tables }: Manifest, table: string): Pick<Field, 'name' | 'metadata'>[] =>
  (tables.find(({ name }) => name === table)?.columns ?? []).map(({ originalName, metadata }) => ({
    name: originalName,
    metadata: new Map(Object.entries(metadata)),
  }));

/** A file's rows at some times, under the names that they had in the archive. */
function* heldRows(
  path: string,
  stored: readonly Pick<Field, 'name' | 'metadata'>[],
  timeColumn: string,
  times: ReadonlyMap<bigint, unknown>,
): Generator<Table> {
  const timeName = TIME_FIELDS[0]?.name ?? '';
  const isWanted = (time: bigint): boolean => times.has(time);
  using raw = new RawFile(path);
  const reader = new ParquetReader(raw);
  const wanted = reader.footer.groups.filter((group) =>
    reader
      .rowGroups([0], [group])
      .flatMap((file) => decode(file))
      .some((table) => timesIn(table, timeName)?.some(isWanted)),
  );
  for (const group of reader.rowGroups(undefined, wanted)) {
    for (const { schema, children } of decode(group).flatMap((table) => rowsWhere(table, timeName, isWanted))) {
      const fields = schema.fields.map((field, index) => ({
        ...field,
        ...(index === 0 ? { name: timeColumn } : stored[index - TIME_FIELDS.length]),
      }));
      yield new Table({ fields: fields.toSpliced(1, 1) }, children.toSpliced(1, 1));
    }
  }
}
