// What the palette offers for some typed text.

import { MINUTE } from '../../src-main/common/duration.ts';
import { formatTime } from '../../src-main/common/time-format.ts';
import { parseTime } from '../../src-main/common/time-parse.ts';
import { type Command, COMMANDS } from '../../src-main/contract/commands.ts';
import { baseName } from './paths.ts';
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
  return [...(view ? timeEntries(view, typed) : []), ...found.sort((a, b) => Number(!a.run) - Number(!b.run))].slice(
    0,
    MOST,
  );
}

function streamEntries(view: ArchiveView): Entry[] {
  const { archive, explorer, metrics } = view;
  const streams = archive.tracks.map((track) => ({
    label: track.label,
    detail: 'Stream',
    run: () => explorer.show(track),
  }));
  const named = archive.tracks.flatMap((track) =>
    [...new Set(metrics.byTrack.get(track.key)?.map(({ metric }) => metric))].map((metric) => ({
      label: metric,
      detail: `In ${track.label}`,
      run() {
        explorer.show(track);
        explorer.wantedMetric = metric;
        view.tab = 'rows';
      },
    })),
  );
  return [...streams, ...named];
}

function timeEntries(view: ArchiveView, typed: string): Entry[] {
  try {
    const time = parseTime(typed, { rows: view.archive.span, day: view.day });
    const run = (): void =>
      view.tab === 'rows'
        ? void (view.explorer.wantedTime = time)
        : view.zoomAround({ first: time - MINUTE, last: time + MINUTE });
    return [{ label: `Go to ${formatTime(time)}`, detail: 'Time', run }];
  } catch {
    // Most of what is typed is no time.
    return [];
  }
}
