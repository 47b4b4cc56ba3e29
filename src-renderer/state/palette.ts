// What the palette offers for some typed text.

import { MINUTE } from '../../src-main/common/duration.ts';
import { parseTime } from '../../src-main/common/time-parse.ts';
import { type Command, COMMANDS } from '../../src-main/contract/commands.ts';
import { baseName } from './paths.ts';
import { preferences } from './preferences.svelte.ts';
import { formatTime } from './times.svelte.ts';
import type { ArchiveView } from './view.svelte.ts';
import type { Workspace } from './workspace.svelte.ts';

interface Entry {
  label: string;
  /** What it is, or why it cannot be chosen. */
  detail: string;
  run: (() => void) | undefined;
}

const MOST = 50;
const NEEDS: Partial<Record<Command, string>> = {
  drop: 'Select a stream or a source first',
  whatChanged: 'Select a range first',
  unpin: 'There are no pins',
};

export function entriesFor(workspace: Workspace, typed: string, recent: readonly string[]): Entry[] {
  const { view, job, actions } = workspace;
  const whyNot = (command: Command): string =>
    job ? 'A job is running' : view ? (NEEDS[command] ?? 'Not in this view') : 'Open an archive first';
  const commands = (Object.keys(COMMANDS) as Command[])
    .filter((command) => command !== 'palette')
    .map((command): Entry => {
      const [about, run] = [COMMANDS[command], actions[command]];
      return {
        label: about.label,
        detail: run ? ('accelerator' in about ? about.accelerator : '') : whyNot(command),
        run,
      };
    });
  const files = recent.map((file) => ({
    label: baseName(file),
    detail: 'Recent file',
    run: () => void workspace.open(file),
  }));

  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  const found = [...commands, ...(view ? streamEntries(view) : []), ...files].filter(({ label }) =>
    words.every((word) => label.toLowerCase().includes(word)),
  );
  const whole = words.join(' ');
  const rankOf = ({ label, run }: Entry): number =>
    run ? [label.toLowerCase() === whole, label.toLowerCase().startsWith(whole), true].indexOf(true) : 3;
  return [...(view ? timeEntries(view, typed) : []), ...found.sort((a, b) => rankOf(a) - rankOf(b))].slice(0, MOST);
}

function streamEntries(view: ArchiveView): Entry[] {
  const { archive, explorer, board } = view;
  const streams = archive.tracks.map((track) => ({
    label: track.label,
    detail: 'Stream',
    run: () => explorer.open(track),
  }));
  const inCharts = (label: string, detail: string, show: () => void): Entry => ({
    label,
    detail,
    run() {
      show();
      view.tab = 'charts';
    },
  });
  return [
    ...board.metrics.map((metric) => inCharts(metric.name, 'Metric', () => board.addMetric(metric))),
    ...streams,
    ...preferences.boards.map(({ name }) => inCharts(name, 'View', () => board.open(name))),
  ];
}

function timeEntries(view: ArchiveView, typed: string): Entry[] {
  try {
    const time = parseTime(typed, view.timeContext());
    const run = (): void => {
      view.goTo(time);
      if (view.tab !== 'rows') view.zoomAround({ first: time - MINUTE, last: time + MINUTE });
    };
    return [{ label: `Go to ${formatTime(time)}`, detail: 'Time', run }];
  } catch {
    // Most of what is typed is no time.
    return [];
  }
}
