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
      if (!exists) await workspace.whileOpening(file, engine('sample', { output: file, force: true }));
      await workspace.open(file);
    }),
    import: showing({ name: 'import', files: [] }),
    combine: showing({
      name: 'combine',
      files: view ? [view.archive.file] : (folder?.chosen.flatMap(({ file, span }) => (span ? file : [])) ?? []),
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
  const onArchives: Actions = {
    evict: showing({ name: 'evict' }),
    compact: showing({ name: 'compact' }),
    export: showing({ name: 'export' }),
  };
  const verify = showing({ name: 'verify' });
  if (!view) {
    if (!folder) return anywhere;
    const [first, second, third] = folder.ticked.map(({ file }) => file);
    const restorable = folder.scope.flatMap(({ file }) =>
      folder.ticked.length > 0 || folder.coldArchivesOf(file).length > 0 ? file : [],
    );
    const compare = attempting(async () => {
      const [against] = second === undefined ? await shell('chooseArchives', { several: false }) : [second];
      if (first !== undefined && against !== undefined) await workspace.open(first, { against });
    });
    return {
      ...anywhere,
      maintain: showing({ name: 'maintain' }),
      find: () => folder.filterFocus.ask(),
      ...(folder.scope.length > 0 && { verify }),
      ...(folder.chosen.some(({ span, problem }) => span ?? !problem) && onArchives),
      ...(restorable.length > 0 && { restore: showing({ name: 'restore', files: restorable }) }),
      ...(first !== undefined && third === undefined && { compareWith: compare }),
    };
  }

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
    thin: showing({ name: 'thin' }),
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
