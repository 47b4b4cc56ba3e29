// The checks that an editor makes as a writer does.

import type { Editor } from '../archive/editor.ts';
import { checkEvents } from '../archive/reserved-keys.ts';
import { CambiumError } from '../common/errors.ts';
import { now } from '../common/time-parse.ts';
import type { WriterRequests } from '../contract/handles.ts';

/** Returns its id. */
export function addSource(editor: Editor, request: WriterRequests['addSource']): number {
  const {
    uuid = null,
    labels = new Map<string, string>(),
    metadata = new Map<string, string>(),
    clockAnchor = now(),
  } = request;
  checkEvents(metadata);
  if (uuid !== null && editor.sources().some((held) => held.uuid === uuid))
    throw new CambiumError('conflict', `The archive already has a source with the uuid ${uuid}. Resume that one.`);
  return editor.addSource({ uuid, labels, metadata, clockAnchor });
}

/** In the order given, whatever their times, unless a newer dendro has deleted that far. */
export function addCallerRows(editor: Editor, { sourceId, name, rows }: WriterRequests['addCallerRows']): void {
  const bound = editor.bounds(sourceId, 'callerStore').get(name);
  for (const row of rows) {
    if (bound !== undefined && row.ts <= bound) {
      const cause = `The entry of ${name} at ${row.ts} is not after ${bound}, up to which entries have been deleted`;
      throw new CambiumError('time-backwards', `${cause}.`);
    }
    editor.callerStore.add({ sourceId, stream: name }, row);
  }
}
