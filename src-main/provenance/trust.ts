// The keys that the user has accepted: a file for each, named by its fingerprint, that holds what they call it.

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exists } from '../archive/disk.ts';
import { explaining } from '../archive/failures.ts';
import { home } from '../archive/user-folders.ts';
import { ignoring, isCambiumError } from '../common/errors.ts';
import { noMatch } from '../common/patterns.ts';
import type { Request } from '../contract/calls.ts';
import type { Signer } from '../contract/provenance.ts';
import { isHex } from './forms.ts';
import { SigningKey } from './signing-key.ts';

const FOLDER = join(home, 'trusted-keys');

/** The user's own first. */
export function trustedKeys(): Signer[] {
  // A key that cannot be read is signing's business, and no reason not to check what others have signed.
  const own = ignoring(isCambiumError, () => SigningKey.ifAny())?.fingerprint;
  const accepted = explaining(FOLDER, () =>
    (exists(FOLDER) ? readdirSync(FOLDER) : [])
      .filter((fingerprint) => isHex(fingerprint, 32) && fingerprint !== own)
      .map((fingerprint): Signer => {
        return { fingerprint, trust: 'accepted', name: readFileSync(join(FOLDER, fingerprint), 'utf8').trim() || null };
      }),
  );
  return own === undefined ? accepted : [{ fingerprint: own, trust: 'own', name: null }, ...accepted];
}

export type SignerOf = (fingerprint: string) => Signer;

export function knownSigners(): SignerOf {
  const known = new Map(trustedKeys().map((signer) => [signer.fingerprint, signer]));
  return (fingerprint) => known.get(fingerprint) ?? { fingerprint, trust: 'unknown', name: null };
}

export function trustKey({ fingerprint, name = '' }: Request<'trustKey'>): Signer[] {
  explaining(FOLDER, () => {
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(join(FOLDER, fingerprint), name);
  });
  return trustedKeys();
}

export function distrustKey({ fingerprint }: Request<'distrustKey'>): Signer[] {
  const accepted = trustedKeys().flatMap((signer) => (signer.trust === 'accepted' ? signer.fingerprint : []));
  if (!accepted.includes(fingerprint)) throw noMatch('accepted key', fingerprint, accepted);
  explaining(FOLDER, () => rmSync(join(FOLDER, fingerprint)));
  return trustedKeys();
}
