import * as cambium from '../../src-main/index.ts';
import { change, PAGE, zero } from '../support/damage.ts';
import { column } from '../support/sql.ts';
import { expect, expectFailure, test } from '../support/unit.ts';

const withoutSegments = (file) =>
  zero(file, Number(column(file, "SELECT rootpage FROM sqlite_schema WHERE name = 'segments'")[0]));

test('an archive whose first page is garbled is damaged, not some other file', async ({ scratch }) => {
  const file = change(scratch.fixture('json-v4'), (bytes) => bytes.fill('garbled', 0, PAGE));
  await expectFailure(cambium.info({ file }), 'damaged', /its header is overwritten.*recover -o/);
});

test('a damaged page and a long name are put in plain words', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  const output = scratch.path('n'.repeat(300));
  await expectFailure(cambium.copy({ file, output }), 'usage', /^The name n{30}…n{15} is too long/);
  withoutSegments(file);
  await expectFailure(cambium.recover({ file }), 'damaged', /damaged: page \d+ is garbled and some pages are cut off/);
  await expectFailure(cambium.seal({ file }), 'damaged', /damaged: its indexes do not lead to every record\./);
});

test('an export of a damaged archive names recover, and fails if it has no row', async ({ scratch }) => {
  const [partly, wholly] = [scratch.fixture('json-v4', 'partly'), scratch.fixture('json-v4', 'wholly')];
  await cambium.seal({ file: wholly });
  const exported = (file) => cambium.exportArchives({ files: [withoutSegments(file)], output: `${file}-out` });
  expect((await exported(partly)).notes).toContainEqual(
    expect.objectContaining({ code: 'damaged-file', hints: [expect.objectContaining({ operation: 'recover' })] }),
  );
  await expectFailure(exported(wholly), 'damaged', /no selected row can be read.*recover -o/);
  expect(scratch.names()).not.toContain('wholly-out');
});
