// The verdicts of Datumesh's own verifier, 0.4.1.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { verifyReceipt } from '../../src-main/index.ts';
import { ROOT } from '../support/files.ts';
import { expect, test } from '../support/unit.ts';

const { cases, keyDocuments, descriptors } = JSON.parse(
  readFileSync(join(ROOT, 'test/fixtures/provenance.json'), 'utf8'),
);

test.for(cases)(
  '$name',
  async ({ receipt, keys, descriptor, inputs, manifests, recomputedValue, content, verdict }) => {
    const request = {
      ...{ receipt, inputs, manifests, recomputedValue },
      keys: keys.map((name) => JSON.stringify(keyDocuments[name])),
      descriptor: descriptor && JSON.stringify(descriptors[descriptor]),
      content: content && Buffer.from(content),
    };
    expect(await verifyReceipt(request)).toEqual(verdict);
  },
);
