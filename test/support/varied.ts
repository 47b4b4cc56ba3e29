import { putDocument, seal } from '../../src-main/index.ts';
import { SECOND } from './files.ts';
import { archiveOf } from './segments.ts';
import { append } from './sql.ts';

/** Stream `s` has a gap inside its segment and a new column in its tail. A document has two revisions. */
export async function variedArchive(scratch) {
  const file = await archiveOf(scratch, {});
  const rows = (first, row) => Array.from({ length: 20 }, (_, index) => [BigInt(first + index) * SECOND, row]);
  append(file, 's', [...rows(0, '{"old":1}'), ...rows(40, '{"old":2}')]);
  await seal({ file });
  append(file, 's', rows(60, '{"old":3,"fresh":true}'));
  for (const body of ['{"title":"First"}', '{"title":"Second"}'])
    await putDocument({ file, kind: 'dashboard', name: 'main', schema: 'dash/1', body });
  return file;
}
