// What a person should know of a signature that is made.

import { listed } from '../../common/words.ts';
import { formatFingerprint, isBroken } from '../../contract/provenance.ts';
import type { Note } from '../../contract/reports.ts';
import { KEY_FILE, SigningKey } from '../../provenance/signing-key.ts';
import { info, warning } from '../support/reporting.ts';
import type { Input } from './inputs.ts';

export const keyNotes = (): Note[] =>
  SigningKey.ifAny()
    ? []
    : [info('new-key', 'A signing key will be made for you.', `Only you can read it, in ${KEY_FILE}.`)];

export const signedWith = ({ fingerprint }: SigningKey): string =>
  `Signed with your key, ${formatFingerprint(fingerprint)}`;

export function inputNotes(inputs: readonly Input[]): Note[] {
  const doubtful = inputs.filter(({ stated }) => isBroken(stated.state));
  const files = listed([...new Set(doubtful.map(({ stated }) => stated.file))]);
  if (doubtful.length === 0) return [];
  return [warning('input-changed', `The earlier signature of ${files} no longer held.`, 'The new receipt says so.')];
}
