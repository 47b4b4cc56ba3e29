import type { Editor } from '../archive/editor.ts';
import { CambiumError } from '../common/errors.ts';
import type { WriterRequests } from '../contract/handles.ts';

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
