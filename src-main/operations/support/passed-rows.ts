import type { Snapshot } from '../../archive/snapshot.ts';
import { consumersNamed } from '../../contract/following.ts';
import type { Note, StreamRows } from '../../contract/reports.ts';
import { noteRowsBehind } from '../../follow/consumers.ts';
import { warning } from './reporting.ts';

/** Tells consumers of rows that a job adds behind them, and says so. */
export function tellConsumers(snapshot: Snapshot, added: readonly StreamRows[], by: 'import' | 'restore'): Note[] {
  const consumers = noteRowsBehind(snapshot, added, by);
  const title = `Some of the rows lie behind the position of ${consumersNamed(consumers)}.`;
  const detail = 'Each is told of them when it next runs, and gets them if it is reset to before them.';
  return consumers.length > 0 ? [warning('unread', title, detail)] : [];
}
