import { asUser } from '../support/signing.ts';
import { execute } from '../support/sql.ts';
import { expect, test } from './app.ts';

test("a received archive's key is trusted, its chain goes on to an export, and a change shows", async ({
  scratch,
  start,
}) => {
  const files = ['json-v4', 'json-v5'].map((name) => scratch.fixture(name));
  for (const file of files) asUser(scratch, 'sender', 'seal', file, '--sign');
  asUser(scratch, 'sender', 'combine', ...files, '-o', 'both.dendro', '--sign');
  const { page, sheet, menu, run, answerDialogs } = await start(scratch.path('both.dendro'));
  const view = page.getByRole('region', { name: 'Provenance' });
  await menu('showProvenance');
  await expect(view).toContainText('both.dendro is unchanged since it was signed');
  await expect(view.getByRole('listitem')).toHaveText(Array(3).fill(/the untrusted key/));
  await view.getByLabel('Whose key it is').fill('build server');
  await view.getByRole('button', { name: 'Trust' }).click();
  await expect(view.getByRole('listitem')).toHaveText(Array(3).fill(/signed by build server/));

  await menu('export');
  await expect(sheet.getByLabel('Sign', { exact: true })).toBeChecked();
  await expect(sheet).toContainText('A signing key will be made for you');
  await run(/^Export /);
  await answerDialogs(scratch.path(scratch.names().find((name) => /^both[^.]/.test(name))));
  await menu('checkExport');
  await expect(sheet).toContainText('Lineage: exported from two combined recordings');
  await expect(sheet.getByRole('listitem').first()).toContainText('signed by you');
  await page.keyboard.press('Escape');

  execute(
    scratch.path('both.dendro'),
    "UPDATE segments SET bytes = x'00' WHERE source_id = 1 AND stream = 'sensor/01' AND seq = 0",
  );
  await expect(view).toContainText('db-01: Segments differ from those that were signed: sensor/01.');
});

test('an archive is signed, and a note shows on the timeline and keeps its versions', async ({ scratch, start }) => {
  const { page, sheet, menu, run } = await start(scratch.fixture('json-v4'));
  await menu('sign');
  await run('Sign');
  await menu('annotate');
  await sheet.getByLabel('Note', { exact: true }).fill('<b>warm-up</b>');
  await sheet.getByLabel('To', { exact: true }).fill('start+40s');
  await run('Sign Note');
  await page
    .getByRole('group', { name: 'Notes' })
    .getByRole('button', { name: '<b>warm-up</b>, signed by you' })
    .click();
  await sheet.getByLabel('Delete this note').check();
  await run('Delete Note');
  await expect(page.getByRole('group', { name: 'Notes' })).toBeHidden();

  await menu('showProvenance');
  const notes = page.getByRole('region', { name: 'Signed notes' });
  await notes.getByLabel('Every version').check();
  await expect(notes.getByText('<b>warm-up</b>')).toHaveCount(2);
  await notes.getByLabel('As of').fill('now-1h');
  await expect(notes).toContainText('There are none');
});

test('a changed archive fails Verify, and is signed again only once the change is accepted', async ({
  scratch,
  start,
}) => {
  const file = scratch.fixture('json-v4');
  asUser(scratch, 'sender', 'sign', file);
  execute(file, 'UPDATE wal SET wall_offset = 1');
  const { page, sheet, inspector, menu, run } = await start(file);
  await menu('verify');
  await sheet.getByRole('button', { name: 'Verify' }).click();
  await expect(inspector.getByRole('status')).toHaveText('The signature does not match');

  await menu('compact');
  await expect(sheet.getByRole('alert')).toContainText('does not hold');
  await expect(sheet.getByRole('button', { name: /^Merge/ })).toBeDisabled();
  await sheet.getByLabel('Accept the change').check();
  await run(/^Merge/);
  await menu('showProvenance');
  await expect(page.getByRole('region', { name: 'Provenance' })).toContainText('no longer held');
});

test("retention on a folder's signed archives goes on signing", async ({ scratch, start }) => {
  for (const name of ['json-v4', 'json-v5']) asUser(scratch, 'sender', 'sign', scratch.fixture(name));
  const { sheet, menu } = await start(scratch.folder);
  await menu('evict');
  await expect(sheet.getByLabel('Sign', { exact: true })).toBeChecked();
});
