// Writes a run's new rows into a hidden folder. This takes no lock, so hosts do it side by side.

import { join } from 'node:path';
import { getOrAdd } from '../../../common/collections.ts';
import { DAY } from '../../../common/duration.ts';
import { CambiumError } from '../../../common/errors.ts';
import { floorDivide, joinSpans, type Span, spanOf, spanOfTimes } from '../../../common/span.ts';
import { timesIn } from '../../../encoders/rewrite.ts';
import { cutInto } from '../../../parquet/cut.ts';
import { type Job, meter } from '../../support/job.ts';
import { totalBytes } from '../../support/reporting.ts';
import { entryTables } from '../caller-entries.ts';
import type { StreamFile } from '../survey.ts';
import { FileWriter, writeFile, type Written } from '../write.ts';
import { HeldTimes, type IsHeld, newEntries } from './held.ts';
import type { DatasetSurvey } from './survey.ts';

/** A later run holds a file's times in memory, and may have to rewrite it. */
const PART = { rows: 4_000_000, bytes: 512e6 };

interface StagedPart extends Written, Span {
  path: string;
  source: string;
  /** The stream's survey, and so its name. */
  file: StreamFile;
}

export interface Staged {
  parts: StagedPart[];
  callerStore: (Written & { path: string; source: string })[];
}

export function stage(survey: DatasetSurvey, folder: string, staging: string, job: Job): Staged {
  const advance = meter(job, totalBytes(survey.files.flatMap((file) => [...file.survey.pieces])));
  let count = 0;
  const newPath = (): string => join(staging, `${count++}.parquet`);
  // Two inputs may be copies of one source.
  const byStream = new Map<string, StagedPart[]>();
  const parts = survey.files.flatMap((file) => {
    const earlier = getOrAdd(byStream, `${survey.uuidOf(file.survey.source)} ${file.survey.stream.name}`, () => []);
    const own = [
      ...stageStream(file, survey, earlier, newPath, (bytes) => advance(`Writing ${file.survey.stream.name}`, bytes)),
    ];
    earlier.push(...own);
    return own;
  });

  const callerStore: Staged['callerStore'] = [];
  for (const store of survey.callerStores) {
    job.step('Writing the caller store', 1);
    const [source, path] = [survey.uuidOf(store.source), newPath()];
    const published = survey.manifest.callerStore.map((file) => ({ ...file, path: join(folder, file.path) }));
    const held = [...published, ...callerStore].flatMap((file) => (file.source === source ? file.path : []));
    const written = writeFile(path, 'parquet', entryTables(newEntries(store.entries(), held)));
    if (written.rows > 0) callerStore.push({ ...written, path, source });
  }
  return { parts, callerStore };
}

function* stageStream(
  file: StreamFile,
  { schemas, offers, uuidOf }: DatasetSurvey,
  earlier: readonly StagedPart[],
  newPath: () => string,
  advance: (bytes: number) => void,
): Generator<StagedPart> {
  const { survey, shape } = file;
  const timeColumn = survey.encoder?.timeColumn ?? '';
  const schema = schemas.of(survey.stream.name);
  const isHeld = new HeldTimes().within(earlier, spanOf([...survey.pieces]) ?? survey.stream);
  const mostRows = Math.min(PART.rows, (PART.bytes * file.rows) / file.bytes);
  let open: { writer: FileWriter; path: string; day: bigint; span: Span } | undefined;
  const close = ({ writer, path, span }: NonNullable<typeof open>): StagedPart => {
    using finished = writer;
    return { ...finished.finish(), ...span, path, source: uuidOf(survey.source), file };
  };

  try {
    for (const whole of survey.tables(({ bytes }) => advance(bytes))) {
      const all = timesIn(whole, timeColumn);
      if (!all) throw withoutTimes(survey.stream.name, timeColumn);
      for (const { table, part } of cutInto([whole], runsIn(all, isHeld))) {
        const { day, times } = part;
        if (day === undefined) {
          survey.heldRows += part.rows;
          continue;
        }
        if (open && (open.day !== day || open.writer.rows >= mostRows)) {
          yield close(open);
          open = undefined;
        }
        const [path, span] = [open?.path ?? newPath(), joinSpans(open?.span, spanOfTimes(times) ?? survey.stream)];
        open = { writer: open?.writer ?? new FileWriter(path, 'parquet'), path, day, span };
        const { children } = shape.apply(table);
        const values = new Map(offers.get(file)?.map(({ identity, place }) => [identity, children[place]]));
        open.writer.add(schema.tableOf(times, values));
        advance(0);
      }
    }
    if (open) yield close(open);
  } finally {
    open?.writer[Symbol.dispose]();
  }
}

function withoutTimes(stream: string, column: string): CambiumError {
  const cause = `A dataset needs a time for every row, and the column ${column} of ${stream} has nulls`;
  return new CambiumError('unsupported', `${cause}. Export that stream as plain files instead.`);
}

/** Unbroken runs of rows of one day. Those that are held already have none. */
function runsIn(
  all: readonly bigint[],
  isHeld: IsHeld | undefined,
): { day: bigint | undefined; times: bigint[]; rows: number }[] {
  const runs: ReturnType<typeof runsIn> = [];
  for (const time of all) {
    const day = isHeld?.(time) ? undefined : floorDivide(time, DAY);
    const run = runs.at(-1);
    if (run && run.day === day) run.rows = run.times.push(time);
    else runs.push({ day, times: [time], rows: 1 });
  }
  return runs;
}
