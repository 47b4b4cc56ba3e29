import { createPrivateKey } from 'node:crypto';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './files.ts';

const PKCS8_PREFIX = '302e020100300506032b657004220420';

/** Copies what a release stored into the scratch folder. No private key is committed, so `home` gets one from a known seed. */
export function storedBy(release, scratch) {
  cpSync(join(ROOT, 'test/fixtures', release), scratch.folder, { recursive: true });
  const key = createPrivateKey({
    key: Buffer.from(PKCS8_PREFIX + '02'.repeat(32), 'hex'),
    format: 'der',
    type: 'pkcs8',
  });
  writeFileSync(scratch.path('home/signing-key.pem'), key.export({ format: 'pem', type: 'pkcs8' }), { mode: 0o600 });
}
