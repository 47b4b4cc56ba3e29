// Folds a crashed archive's `-wal` into it, so that the one file holds every row.

import { basename } from 'node:path';
import { readArchive, readWithoutWal } from '../archive/read.ts';
import { walBytes } from '../archive/sidecars.ts';
import type { Snapshot } from '../archive/snapshot.ts';
import { isKind } from '../common/errors.ts';
import { earlier } from '../common/span.ts';
import { formatTime } from '../common/time-format.ts';
import { counted } from '../common/words.ts';
import type { Request } from '../contract/calls.ts';
import type { SourceInfo, StreamInfo } from '../contract/catalog.ts';
import type { Note, RecoverFacts, RecoverPlan, RecoverReceipt, Report } from '../contract/reports.ts';
import { bytesIn, liveRowsIn, rowsIn, spanOfSources, streamsOf } from '../contract/totals.ts';
import { describeSources } from '../views/catalog.ts';
import { damageNotes, publishCopy } from './copy.ts';
import { commandLine } from './support/command-line.ts';
import { changeInPlace, readiness, refuseIfBlocked, tokenOf } from './support/in-place.ts';
import type { Job } from './support/job.ts';
import { outputReadiness } from './support/new-archive.ts';
import { info, placeOf, totalRows, type Untimed } from './support/reporting.ts';

type RecoverRequest = Request<'recover'>;
type RecoverReport = Omit<Report, 'headline' | 'summary'> & RecoverFacts;

export function planRecover(request: RecoverRequest): Promise<RecoverPlan> {
  const { file, output } = request;
  return readArchive(file, async (snapshot) => {
    const report = await summarise(request, snapshot);
    const hasWork = report.walBytes > 0 || output !== undefined;
    return {
      ...report,
      headline: hasWork
        ? `${rescued(report)} will be ${output === undefined ? 'moved into the archive' : `saved in ${basename(output)}`}`
        : 'There is nothing to recover',
      summary:
        report.walBytes > 0
          ? `The newest changes are in the companion file ${basename(file)}-wal. Afterwards one file holds everything.`
          : `Every row is already in ${basename(file)}.`,
      ...(output === undefined
        ? readiness([snapshot], report.walBytes)
        : outputReadiness({ ...request, output, inputs: [snapshot], ...snapshot.size(), rows: allRows(report) })),
    };
  });
}

export async function recover(request: RecoverRequest, job: Job): Promise<Untimed<RecoverReceipt>> {
  const { file, output } = request;
  if (output !== undefined) {
    return readArchive(file, async (snapshot) => {
      const report = await summarise(request, snapshot);
      const { problems, checks } = await publishCopy(
        snapshot,
        { ...request, output, ...snapshot.size(), rows: allRows(report) },
        job,
      );
      const headline = `Saved ${counted(allRows(report), 'row')} in ${basename(output)}`;
      return receiptOf(
        report,
        { headline, summary: `${basename(file)} was not changed.`, checks },
        damageNotes(file, problems),
      );
    });
  }

  const { planned, report, problems } = await readArchive(file, async (snapshot) => {
    job.step('Checking the archive');
    return { planned: [snapshot], report: await summarise(request, snapshot), problems: snapshot.structuralProblems() };
  });
  const checks = problems.length === 0 ? ['The file passes its integrity check'] : [];
  const damage = damageNotes(file, problems);
  if (report.walBytes === 0) {
    refuseIfBlocked(planned);
    return receiptOf(
      report,
      { headline: 'There is nothing to recover', summary: `${basename(file)} was not changed.`, checks },
      damage,
    );
  }

  job.step('Moving the newest rows into the archive');
  changeInPlace(planned, { token: tokenOf(planned), expect: undefined }, (editors) => {
    for (const editor of editors) {
      editor.commit();
      editor.checkpoint();
    }
  });
  const rowsAlone = rowsIn(streamsOf(await readWithoutWal(file, describeSources)));
  if (rowsAlone === allRows(report)) checks.push('The archive alone holds every row of the preview');
  else damage.push(...damageNotes(file, [`it holds ${rowsAlone} rows instead of ${allRows(report)}`]));

  const summary = `${basename(file)} now holds all ${counted(allRows(report), 'row')} by itself.`;
  return receiptOf(report, { headline: `${rescued(report)} moved into the archive`, summary, checks }, damage);
}

async function summarise({ file, output, force }: RecoverRequest, snapshot: Snapshot): Promise<RecoverReport> {
  const sources = describeSources(snapshot);
  const pendingBytes = walBytes(snapshot.path);
  const alone = pendingBytes === 0 ? sources : await sourcesWithoutWal(file);
  const streams = sources.flatMap((source) => {
    const before = new Map(alone?.find(({ id }) => id === source.id)?.streams.map((stream) => [stream.name, stream]));
    return source.streams.flatMap((stream) => {
      const added = alone && addedRows(stream, before.get(stream.name));
      return added ? { ...placeOf(snapshot, source, stream.name), ...added } : [];
    });
  });
  const liveRows = liveRowsIn(streamsOf(sources));
  return {
    notes: unfinishedNotes(sources),
    rows: totalRows(streams),
    streams,
    leftOut: [],
    command: commandLine('recover', [file], { '-o': output, '--force': force }),
    rescuedRows: alone ? totalRows(streams) : null,
    sealedRows: rowsIn(streamsOf(sources)) - liveRows,
    liveRows,
    walBytes: pendingBytes,
    output: output ?? null,
  };
}

/** A crash during a checkpoint leaves a main file that makes no sense without its `-wal`. */
async function sourcesWithoutWal(file: string): Promise<SourceInfo[] | undefined> {
  try {
    return await readWithoutWal(file, describeSources);
  } catch (error) {
    if (isKind(error, 'damaged') || isKind(error, 'not-an-archive')) return undefined;
    throw error;
  }
}

function addedRows(
  stream: StreamInfo,
  before: StreamInfo | undefined,
): Omit<Report['streams'][number], keyof ReturnType<typeof placeOf>> | undefined {
  const rows = rowsIn([stream]) - rowsIn(before ? [before] : []);
  if (rows <= 0) return undefined;
  const first = before ? earlier(before.last + 1n, stream.last) : stream.first;
  return { rows, first, last: stream.last, bytes: Math.round((bytesIn([stream]) * rows) / rowsIn([stream])) };
}

function unfinishedNotes(sources: readonly SourceInfo[]): Note[] {
  const newest = spanOfSources(sources.filter(({ complete }) => !complete))?.last;
  if (newest === undefined) return [];
  return [
    info(
      `The recording ends at ${formatTime(newest)} UTC.`,
      'Rows that the recorder had not finished saving cannot be counted.',
    ),
  ];
}

const allRows = ({ sealedRows, liveRows }: RecoverFacts): number => sealedRows + liveRows;

const rescued = ({ rescuedRows, output, ...facts }: RecoverFacts): string => {
  if (output !== null) return counted(facts.sealedRows + facts.liveRows, 'row');
  return rescuedRows ? counted(rescuedRows, 'rescued row') : 'The newest changes';
};

function receiptOf(
  report: RecoverReport,
  words: Pick<RecoverReceipt, 'headline' | 'summary' | 'checks'>,
  damage: Note[],
): Untimed<RecoverReceipt> {
  return {
    ...report,
    ...words,
    notes: [...damage, ...report.notes],
    outcome: damage.length > 0 ? 'incomplete' : 'done',
  };
}
