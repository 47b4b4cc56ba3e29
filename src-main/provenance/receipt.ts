// A Datumesh receipt, checked as far as its signature.

import { createPublicKey, verify } from 'node:crypto';
import { Point } from '@noble/ed25519';
import { z } from 'zod';
import { attempt } from '../common/errors.ts';
import { parseJson } from '../common/json.ts';
import { canonical, checkValue, demand, HASH, isHex, isHost, isInstant, isName, refusingAs, sha256 } from './forms.ts';
import { parseAs } from './strict-json.ts';

export const PROTOCOL = 'datumesh/1';
const MOST_INPUTS = 4096;

const text = z.string();
const scalar = z.union([text, z.boolean()]);
const typed = z.strictObject({ type: text, value: scalar });
const range = z.strictObject({ type: text, from: scalar, to: scalar });

/** With `*` or a range for an argument, it is a slice. */
export const cellSchema = z.strictObject({
  args: z.record(text, z.union([typed, range, z.literal('*')])),
  fn: text,
  fn_hash: text,
  ns: text,
});

const receiptSchema = z.strictObject({
  ...{ proto: z.literal(PROTOCOL), cell: cellSchema, type: text, value: scalar, valid: z.record(text, scalar) },
  ...{ asof: text, tx: text, issued: text, publisher: text, computed_by: text, inputs: z.array(text) },
  ...{ licence: text, summary: text, sig: text },
});

const keyDocumentSchema = z.strictObject({
  host: text,
  proto: z.literal(PROTOCOL),
  keys: z
    .array(
      z.strictObject({
        alg: z.literal('ed25519'),
        id: text,
        public: text,
        valid_from: text,
        valid_to: text.optional(),
      }),
    )
    .min(1)
    .max(64),
});

export type Cell = z.infer<typeof cellSchema>;
export type Receipt = z.infer<typeof receiptSchema>;

export const fingerprintOf = (publicKey: string): string => sha256(Buffer.from(publicKey, 'hex')).slice(0, 32);
export const keyIdOf = (publicKey: string): string => fingerprintOf(publicKey).slice(0, 16);

export const signedText = (receipt: Omit<Receipt, 'sig'>): string => canonical({ ...receipt, sig: undefined });
export const hashOf = (receipt: Receipt): string => sha256(signedText(receipt));

/** The value of an argument that is neither `*` nor a range. */
export function argumentOf({ args }: Cell, name: string): z.infer<typeof typed> | undefined {
  const argument = Object.hasOwn(args, name) ? args[name] : undefined;
  return typeof argument === 'object' && 'value' in argument ? argument : undefined;
}

export const isSortedSet = (items: readonly string[]): boolean =>
  items.every((item, n) => n === 0 || (items[n - 1] ?? '') < item);

/** Its members and their forms. */
export function readReceipt(json: string): Receipt {
  const receipt = parseAs(receiptSchema, json);
  const { cell, inputs, summary } = receipt;
  const [host = '', ...more] = receipt.computed_by.split('#');
  const [keyId = ''] = more;
  demand([cell.ns, receipt.publisher, host].every(isHost) && isName(cell.fn) && more.length === 1, 'E_CANON_NAME');
  demand(isHex(cell.fn_hash, 64) && isHex(keyId, 16) && isHex(receipt.sig, 128), 'E_CANON_HEX');
  for (const name of Object.keys(cell.args)) {
    demand(isName(name) && !/^(asof$|fn_hash$|dm_)/.test(name), 'E_CANON_ARG_NAME');
    const argument = argumentOf(cell, name);
    if (argument) checkValue(argument.type, argument.value);
  }
  checkValue(receipt.type, receipt.value);
  demand([receipt.asof, receipt.tx, receipt.issued].every(isInstant), 'E_CANON_INSTANT');
  demand(inputs.length <= MOST_INPUTS, 'E_CANON_LIMIT');
  demand(
    inputs.every((input) => new RegExp(`^(slice:${HASH}:)?${HASH}$`).test(input)),
    'E_CANON_HEX',
  );
  demand(isSortedSet(inputs), 'E_CANON_SET');
  demand(/^([A-Za-z0-9][A-Za-z0-9.+-]*|https:\/\/[!-~]+)$/.test(receipt.licence), 'E_CANON_LICENCE');
  demand(summary !== '', 'E_CANON_STRING');
  checkValue('string', summary);
  return receipt;
}

/** Returns the public key that signed it. The first key document that names a host counts. */
export function authenticate(receipt: Receipt, keyDocuments: readonly string[]): string {
  const { cell, valid, tx, asof, issued } = receipt;
  demand(
    Object.keys(cell.args).every((name) => argumentOf(cell, name)),
    'E_SLICE',
  );
  demand(receipt.publisher === cell.ns, 'E_PUBLISHER_MISMATCH');
  demand(
    Object.entries(valid).every(([name, value]) => argumentOf(cell, name)?.value === value),
    'E_VALID_MISMATCH',
  );
  demand(tx <= asof && asof <= issued, 'E_TIME_ORDER');

  const [host, keyId] = receipt.computed_by.split('#');
  const document = keyDocuments.find((each) => hostOf(each) === host);
  demand(document !== undefined, 'E_KEY_UNAVAILABLE');
  const key = refusingAs('E_KEY_DOC', () => keysIn(document)).find(({ id }) => id === keyId);
  demand(key, 'E_KEY_UNKNOWN');
  demand(key.valid_from <= issued && (key.valid_to === undefined || issued < key.valid_to), 'E_KEY_NOT_VALID');
  demand(isSignedBy(key.public, receipt), 'E_SIGNATURE');
  return key.public;
}

const hostOf = (document: string): unknown => (Object(parseJson(document)) as { host?: unknown }).host;

function keysIn(document: string): z.infer<typeof keyDocumentSchema>['keys'] {
  const { keys } = parseAs(keyDocumentSchema, document);
  for (const { id, public: key, valid_from: from, valid_to: to = from } of keys)
    demand(isHex(key, 64) && id === keyIdOf(key) && isInstant(from) && isInstant(to), 'E_KEY_DOC');
  return keys;
}

function isSignedBy(publicKey: string, receipt: Receipt): boolean {
  // Anyone can sign for a key of small order, and some releases of Node accept one.
  const point = attempt(() => Point.fromHex(publicKey));
  if (!point || point.isSmallOrder()) return false;
  const x = Buffer.from(publicKey, 'hex').toString('base64url');
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  return verify(null, Buffer.from(signedText(receipt)), key, Buffer.from(receipt.sig, 'hex'));
}
