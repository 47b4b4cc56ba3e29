// What each command does in this window. One that does not apply right now has no action.

import { type Command, COMMANDS } from '../../src-main/contract/commands.ts';
import { engine, type MenuItem, shell } from '../client.ts';
import { fileName } from './paths.ts';
import { TABS } from './view.svelte.ts';
import type { Actions, Workspace } from './workspace.svelte.ts';

export const ZOOM_STEP = 1.6;

export function actionsOf(workspace: Workspace): Actions {
  const { view, folder, job } = workspace;

  const attempting = (work: () => Promise<unknown>) => () => void workspace.attempt(work);
  const showing = workspace.opener.bind(workspace);

  const anywhere: Actions = {
    open: attempting(async () => workspace.receive(await shell('chooseArchives', { several: true }))),
    openFolder: attempting(async () => workspace.receive(await shell('chooseFolder', {}))),
    openSample: attempting(async () => {
      const { file, exists } = await shell('sample', {});
      // One that was deleted may have left its companion file.
      if (!exists) await engine('sample', { output: file, force: true });
      await workspace.open(file);
    }),
    import: showing({ name: 'import', files: [] }),
    combine: showing({
      name: 'combine',
      files: view ? [view.archive.file] : (folder?.chosen.map(({ file }) => file) ?? []),
    }),
    checkExport: job
      ? undefined
      : attempting(async () => {
          const [chosen] = await shell('chooseFolder', {});
          if (chosen !== undefined) workspace.sheet = { name: 'checkExport', folder: chosen };
        }),
    settings: showing({ name: 'settings' }),
    chooseZone: showing({ name: 'zone' }),
    palette: showing({ name: 'palette' }),
    glossary: showing({ name: 'glossary' }),
    shortcuts: showing({ name: 'shortcuts' }),
  };
  const onArchives: Actions = { evict: showing({ name: 'evict' }), compact: showing({ name: 'compact' }) };
  const verify = showing({ name: 'verify' });
  if (!view)
    return { ...anywhere, ...(folder?.entries.length && { verify }), ...(folder?.chosen.length && onArchives) };

  const onBoard: Actions = {
    saveBoard: showing({ name: 'saveBoard' }),
    exportBoard: attempting(() => {
      const saved = view.board.asSaved();
      return shell('saveAs', { name: `${fileName(saved.name)}.json`, content: `${JSON.stringify(saved, null, 2)}\n` });
    }),
  };
  const onAxis: Actions = {
    zoomIn: () => view.viewport.zoom(1 / ZOOM_STEP),
    zoomOut: () => view.viewport.zoom(ZOOM_STEP),
    fit: () => view.viewport.fit(),
  };
  const { selectedSide } = view;
  const seal = showing({ name: 'seal' });
  return {
    ...anywhere,
    ...(view.hasAxis && onAxis),
    ...(view.tab === 'charts' && onBoard),
    importBoard: attempting(async () => {
      const chosen = await shell('chooseBoard', {});
      if (!chosen) return;
      view.board.import(chosen);
      view.tab = 'charts';
    }),
    seal,
    sealAll:
      seal &&
      (() => {
        view.selection.clear();
        seal();
      }),
    ...onArchives,
    restore: showing({ name: 'restore', files: [view.archive.file] }),
    trim: showing({ name: 'trim' }),
    edit: showing({ name: 'edit' }),
    addEvent: showing({ name: 'mark', mark: 'addEvent' }),
    pin: showing({ name: 'mark', mark: 'pin' }),
    unpin: view.archive.timeline.sources.some(({ pins }) => pins.length > 0)
      ? showing({ name: 'mark', mark: 'unpin' })
      : undefined,
    drop: (view.selection.source ?? view.selection.tracks[0]) && showing({ name: 'drop' }),
    sign: showing({ name: 'sign' }),
    annotate: showing({ name: 'annotate' }),
    verify,
    recover: showing({ name: 'recover', file: view.archive.file }),
    export: showing({ name: 'export' }),
    report: showing({ name: 'report' }),
    compareWith: attempting(async () => {
      const [file] = await shell('chooseArchives', { several: false });
      if (file !== undefined) view.compare({ file: view.archive.file }, { file });
    }),
    whatChanged: selectedSide && (() => view.compare(undefined, selectedSide)),
    copy: showing({ name: 'copy' }),
    showInFolder: attempting(() => shell('showInFolder', { path: view.archive.file })),
    ...Object.fromEntries(TABS.map(({ tab, command }) => [command, () => (view.tab = tab)])),
    showSpans: showing({ name: 'spans' }),
    find: view.hasAxis || view.tab === 'rows' || view.tab === 'compare' ? () => view.filterFocus.ask() : undefined,
    goToTime() {
      view.tab = 'rows';
      view.timeFocus.ask();
    },
    toggleInspector: view.hasDetails ? () => (view.isInspectorOpen = !view.isInspectorOpen) : undefined,
  };
}

export const menuItems = ({ actions }: Workspace, ...commands: Command[]): MenuItem[] =>
  commands.map((command) => ({ label: COMMANDS[command].label, run: actions[command] }));
