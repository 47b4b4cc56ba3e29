import { pathToFileURL } from 'node:url';
import { combine, info, openRecorder } from '../../src-main/index.ts';
import { cambium } from '../support/command.ts';
import { encoderModule, ENCODES } from '../support/encoders.ts';
import { readExported } from '../support/parquet.ts';
import { expect, expectFailure, test } from '../support/unit.ts';
import { writing } from '../support/writing.ts';

const CSV = `decode({ bytes }) {
  const [name, count] = Buffer.from(bytes).toString().split(',');
  return { name, count: BigInt(count) };
}`;

test('a module that only decodes gives Parquet, through the library and the command line', async ({ scratch }) => {
  const encoder = encoderModule(scratch, CSV, 'csv/1');
  const { file, writer, source } = await writing(scratch, { encoder: pathToFileURL(encoder) });
  await source.append([{ stream: 's', ts: 1n, data: 'a,18446744073709551615' }]);
  await expectFailure(
    source.append([{ stream: 's', ts: 2n, data: 'b,many' }]),
    'bad-row',
    /csv\/1 encoder refuses.*many/,
  );
  await writer.close();
  await combine({ files: [file, scratch.fixture('json-v4')], output: scratch.path('mixed') });

  expect((await cambium(scratch, 'export', 'mixed', '-o', 'without')).status).toBe(3);
  expect((await cambium(scratch, 'export', 'mixed', '-o', 'out', '--encoder', encoder)).status).toBe(0);
  expect((await readExported(scratch.path('out'), 's')).rows).toEqual([
    { _ts: 1n, _wall_offset: 0n, name: 'a', count: 2n ** 64n - 1n },
  ]);
  const receipt = JSON.parse((await cambium(scratch, 'seal', 'mixed', '--encoder', encoder, '--json')).stdout);
  expect(receipt).toMatchObject({ outcome: 'done', command: `cambium seal mixed --encoder ${encoder}` });
  expect(await cambium(scratch, 'seal', 'json-v4.dendro', '--encoder', encoder)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('written for the encoder "json/1", not for "csv/1"'),
  });
});

test.for([
  ['export default 7', /default export is not an object/],
  ['export default {}', /needs either a decode or an encode/],
  ['export default { decode: 1 }', /its decode is not a function/],
  ['export default { version: 2, decode() {} }', /its version is not a string/],
  ['export default {', /cannot be used as an encoder: Unexpected end/],
])('the module "%s" is refused before anything is written', async ([text, message], { scratch }) => {
  await expectFailure(openRecorder(scratch.path('a'), { encoder: scratch.write('e.mjs', text) }), 'encoder', message);
  expect(scratch.names()).toEqual(['e.mjs']);
});

test('an archive that names a module does not have it loaded', async ({ scratch }) => {
  const trap = scratch.write('trap.mjs', 'throw new Error("loaded")');
  const { file } = await writing(scratch, { encoder: encoderModule(scratch, ENCODES.all, trap) });
  expect((await info({ file })).sources[0].encoder).toBeNull();
});
