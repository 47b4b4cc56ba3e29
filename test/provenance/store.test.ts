import { SigningKey } from '../../src-main/provenance/signing-key.ts';
import { Store } from '../../src-main/provenance/store.ts';
import { SECOND } from '../support/files.ts';
import { expect, test } from '../support/unit.ts';

const key = SigningKey.obtain();
const note = (seconds, text = '') =>
  key.issue({
    fn: 'annotation',
    id: 'n',
    content: { from: '0', to: '1', text, deleted: false },
    time: BigInt(seconds) * SECOND,
  });

test("a cell's versions are only added, each later than the last, and adding one again is harmless", () => {
  const store = new Store(new Map());
  const [first, second] = [store.append(note(10)), store.append(note(20))];
  expect(store.append(note(10)).hash).toBe(first.hash);
  for (const seconds of [15, 20]) expect(() => store.append(note(seconds, 'other'))).toThrow(/later than the last/);
  expect([9, 10, 19, 20].map((time) => store.versions('annotation', 'n', BigInt(time) * SECOND).at(-1))).toEqual([
    undefined,
    first,
    first,
    second,
  ]);
  expect([store.get(first.hash), store.versions('annotation', 'n')]).toEqual([first, [first, second]]);
});

test('a result is refused without its inputs, and is their dependent with them', () => {
  const content = { operation: 'sign', summary: '', parameters: {}, inputs: [], sources: [], version: '' };
  const store = new Store(new Map());
  const request = store.append(key.issue({ fn: 'request', id: 'r', content, time: SECOND }));
  const entries = key.issue({ fn: 'result', id: 'x', content: { files: [] }, time: SECOND, inputs: [request.hash] });
  expect(() => new Store(new Map()).append(entries)).toThrow('E_INPUT_UNAVAILABLE');
  const result = store.append(entries);
  expect([store.dependentsOf(request), store.inputsOf(result)]).toEqual([[result], [request]]);
});
