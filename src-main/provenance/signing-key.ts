// The user's Ed25519 key, which only they can read.

import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign } from 'node:crypto';
import { linkSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exists, remove, syncFolder, temporaryIn } from '../archive/disk.ts';
import { codeOf, explaining } from '../archive/failures.ts';
import { system } from '../archive/system.ts';
import { home } from '../archive/user-folders.ts';
import { CambiumError } from '../common/errors.ts';
import { CHAIN_PREFIXES } from '../contract/provenance.ts';
import { blobOf, canonical, instantOf, sha256 } from './forms.ts';
import { fingerprintOf, keyIdOf, PROTOCOL, type Receipt, signedText } from './receipt.ts';
import { type Content, DESCRIPTORS, type Fn, MEDIA_TYPE, NAMESPACE } from './records.ts';
import type { Entries } from './store.ts';

export const KEY_FILE = join(home, 'signing-key.pem');

interface Statement<Of extends Fn> {
  fn: Of;
  id: string;
  content: Content<Of>;
  time: bigint;
  inputs?: readonly string[];
}

const SUMMARIES: Record<Fn, string> = {
  request: 'An operation was requested.',
  result: 'This is what the operation left.',
  annotation: 'A note was written.',
};

export class SigningKey {
  readonly fingerprint: string;
  readonly #private: KeyObject;
  readonly #public: string;

  private constructor() {
    const pem = explaining(KEY_FILE, () => readFileSync(KEY_FILE));
    try {
      this.#private = createPrivateKey(pem);
      if (this.#private.asymmetricKeyType !== 'ed25519') throw new TypeError('It is a key of another kind.');
    } catch (cause) {
      throw new CambiumError('bad-input', `${KEY_FILE} is not an Ed25519 key. Restore it, or move it away.`, { cause });
    }
    this.#public = Buffer.from(createPublicKey(this.#private).export({ format: 'jwk' }).x ?? '', 'base64url').toString(
      'hex',
    );
    this.fingerprint = fingerprintOf(this.#public);
  }

  static ifAny(): SigningKey | undefined {
    return exists(KEY_FILE) ? new SigningKey() : undefined;
  }

  /** For signing. It is made on first use. */
  static obtain(): SigningKey {
    if (!exists(KEY_FILE)) explaining(KEY_FILE, create);
    if (system.hasFileModes && statSync(KEY_FILE).mode & 0o077)
      throw new CambiumError('no-access', `Other users have access to ${KEY_FILE}. Run chmod 600 on it.`);
    return new SigningKey();
  }

  issue<Of extends Fn>({ fn, id, content, time, inputs = [] }: Statement<Of>): Entries {
    const [blob, instant, keyId] = [canonical(content), instantOf(time), keyIdOf(this.#public)];
    // A host of its own for each key means that no two key documents ever need merging.
    const host = `${keyId}.${NAMESPACE}`;
    const receipt: Omit<Receipt, 'sig'> = {
      proto: PROTOCOL,
      cell: {
        ns: NAMESPACE,
        fn,
        fn_hash: sha256(canonical(DESCRIPTORS[fn])),
        args: { id: { type: 'string', value: id } },
      },
      ...{ type: 'blob', value: blobOf(blob, MEDIA_TYPE), valid: {}, inputs: [...new Set(inputs)].sort() },
      ...{ tx: instant, asof: instant, issued: instant },
      ...{ publisher: NAMESPACE, computed_by: `${host}#${keyId}`, licence: 'NOASSERTION', summary: SUMMARIES[fn] },
    };
    const signed = signedText(receipt);
    const sig = sign(null, Buffer.from(signed), this.#private).toString('hex');
    const keys = [{ alg: 'ed25519', id: keyId, public: this.#public, valid_from: instantOf(0n) }];
    return new Map([
      [CHAIN_PREFIXES.receipts + sha256(signed), canonical({ ...receipt, sig })],
      [CHAIN_PREFIXES.blobs + sha256(blob), blob],
      [CHAIN_PREFIXES.keys + host, canonical({ host, proto: PROTOCOL, keys })],
    ]);
  }
}

/** A link fails where a rename would replace the key that another process has just made. */
function create(): void {
  const pem = generateKeyPairSync('ed25519').privateKey.export({ format: 'pem', type: 'pkcs8' });
  const temporary = temporaryIn(home);
  mkdirSync(home, { recursive: true });
  try {
    writeFileSync(temporary, pem, { mode: 0o600, flush: true });
    linkSync(temporary, KEY_FILE);
    syncFolder(home);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    remove(temporary);
  }
}
