// Sums up a thinning, for its plan and its receipt alike.

import { hint } from '../../common/hints.ts';
import { listed } from '../../common/words.ts';
import type { Request } from '../../contract/calls.ts';
import type { ThinFacts } from '../../contract/facts.ts';
import type { Note } from '../../contract/reports.ts';
import { holdNotes } from '../evict/notes.ts';

import { type Findings, info, nameStreams, streamEntry, totalRows, warning } from '../support/reporting.ts';
import type { ThinSurvey } from './survey.ts';

export type ThinFindings = Findings & ThinFacts;

export function summarise({ output, cold }: Request<'thin'>, surveyed: ThinSurvey): ThinFindings {
  const { every, cutoff, cuts } = surveyed;
  const streams = cuts.flatMap((cut) => cut.streams).flatMap(({ place, removed }) => streamEntry(place, removed));
  return {
    operation: 'thin',
    notes: notesOn(surveyed),
    rows: totalRows(streams),
    streams,
    leftOut: [],
    every,
    cutoff,
    output: output ?? null,
    cold: cold ?? null,
  };
}

function notesOn({ cuts, leftAlone, pinned }: ThinSurvey): Note[] {
  const namesOf = (sources: Iterable<{ name: string }>): string => listed(Array.from(sources, ({ name }) => name));
  const unsealed = cuts.flatMap(({ streams }) => streams).filter(({ oldLiveRows }) => oldLiveRows > 0);
  const notes: Note[] = [];
  if (leftAlone.length > 0) {
    const detail = 'Its rows may be events, each of which counts, rather than samples.';
    notes.push(info('not-samples', `${namesOf(leftAlone)} is left alone.`, detail));
  }
  if (pinned.size > 0) {
    const detail = `That is unless pins are ignored${hint({ field: 'ignorePins' })}.`;
    notes.push(info('pinned', `Pinned time of ${namesOf(pinned)} keeps every sample.`, detail));
  }
  if (unsealed.length > 0) {
    const detail = `Those of ${nameStreams(unsealed)} cannot be sealed without loss.`;
    notes.push(warning('unsealed-kept', 'Some unsealed rows stay as they are.', detail));
  }
  return [...notes, ...holdNotes(cuts)];
}
