import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as cambium from '../../src-main/index.ts';
import { ROOT } from '../support/files.ts';
import { metadataOf } from '../support/signing.ts';
import { expect, test } from '../support/unit.ts';
import { dendro, generate, python, RELEASES } from './oracles.ts';

const { descriptors } = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/provenance.json'), 'utf8'));
const theirVerdicts = (scratch, requests) =>
  python('verify_receipts.py', scratch.write('requests.json', JSON.stringify(requests)));

const partOf = (metadata, part) =>
  Object.fromEntries(
    Object.entries(metadata).flatMap(([key, text]) =>
      key.startsWith(`cambium.${part}.`) ? [[key.replace(/^\w+\.\w+\./, ''), text]] : [],
    ),
  );

function requestsFor({ receipts, blobs, keys }) {
  return Object.values(receipts).map((receipt) => {
    const { cell, value } = JSON.parse(receipt);
    const descriptor = JSON.stringify(descriptors[cell.fn === 'result' ? 'C' : 'S']);
    return { receipt, keys: Object.values(keys), content: blobs[value.split(':')[0]], descriptor, inputs: receipts };
  });
}

test("Datumesh's verifier accepts every receipt, with its content and its lineage", async ({ scratch }) => {
  const [files, both, output] = [
    ['json-v4', 'rezolus-synth'].map((name) => scratch.fixture(name)),
    scratch.path('böth 🫩'),
    scratch.path('out'),
  ];
  for (const file of files) await cambium.sign({ file });
  await cambium.combine({ files, output: both, sign: true });
  await cambium.annotate({ file: both, text: 'e\u0301\n🫩' });
  await cambium.exportArchives({ files: [both], output, sign: true });

  const [receipts, blobs, keys] = ['receipt', 'blob', 'keys'].map((part) => partOf(metadataOf(both), part));
  const requests = [{ receipts, blobs, keys }, JSON.parse(readFileSync(join(output, 'receipts.json'), 'utf8'))].flatMap(
    requestsFor,
  );
  expect(requests.length).toBeGreaterThan(12);
  expect(theirVerdicts(scratch, requests)).toEqual(requests.map(() => ({ ok: true, code: 'E_EVAL_UNAVAILABLE' })));
});

test('a receipt with any one character changed is refused by both verifiers', async ({ scratch }) => {
  const file = scratch.fixture('json-v4');
  await cambium.sign({ file });
  const [[receipt], keys] = ['receipt', 'keys'].map((part) => Object.values(partOf(metadataOf(file), part)));
  const requests = [...receipt].map((character, index) => ({
    receipt: receipt.slice(0, index) + (character === '0' ? '1' : '0') + receipt.slice(index + 1),
    keys,
  }));
  const ours = [];
  for (const request of requests) ours.push(await cambium.verifyReceipt(request));
  expect(ours.map(({ ok, code }) => ({ ok, code }))).toEqual(theirVerdicts(scratch, requests));
  expect(ours.filter(({ ok }) => ok)).toEqual([]);
});

test.for(RELEASES)(
  "a signature survives upstream's copy of an archive of %s, but not its retention",
  async ([, release], { scratch }) => {
    const stateOf = async (file) => (await cambium.checkSignature({ file })).state;
    for (const [name, ...shape] of [['sealed'], ['live', '--leave-tail']]) {
      const [file, copy] = [generate(scratch.path(name), release, ...shape), scratch.path(`${name} copy`)];
      await cambium.sign({ file });
      dendro('copy', copy, file);
      expect(await stateOf(copy)).toBe('unchanged');
      dendro('evict', copy, '--before', 1_790_000_400_000_000_000n);
      expect(await stateOf(copy)).toBe('changed');
    }
  },
);
