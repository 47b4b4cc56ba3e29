// An export's files, and the `receipts.json` that signs them.

import { createHash } from 'node:crypto';
import { createReadStream, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { exists, syncFolder, temporaryIn } from '../archive/disk.ts';
import { explain, explaining } from '../archive/failures.ts';
import { byUtf8, sum } from '../common/collections.ts';
import { listed } from '../common/words.ts';
import { LIMITS } from '../contract/limits.ts';
import { CHAIN_PREFIXES, RECEIPTS_FILE, type SignatureFinding } from '../contract/provenance.ts';
import { flawFindings } from './findings.ts';
import { EXPORT_ID, type FileListing } from './records.ts';
import type { Step } from './sources.ts';
import { type Entries, Store, type Version } from './store.ts';

const texts = z.record(z.string(), z.string());
const receiptsFile = z.object({ receipts: texts, blobs: texts, keys: texts });
const PARTS = receiptsFile.keyof().options;

export interface ExportChain {
  store: Store;
  head: Version<'result'> | undefined;
  findings: SignatureFinding[];
}

export function chainOfExport(folder: string): ExportChain {
  const path = join(folder, RECEIPTS_FILE);
  const entries = exists(path) ? entriesIn(path) : new Map<string, string>();
  const store = new Store(entries ?? new Map());
  const head = store.latest('result', EXPORT_ID);
  const findings = flawFindings(store);
  if (!entries)
    findings.push({ state: 'bad-signature', names: [], detail: `${RECEIPTS_FILE} is malformed, or too large.` });
  else if (!head && exists(path))
    findings.push({ state: 'missing-link', names: [], detail: 'No sound receipt lists the files.' });
  return { store, head, findings: findings.map((finding) => ({ ...finding, source: null })) };
}

function entriesIn(path: string): Entries | undefined {
  const json = explaining(path, () => {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LIMITS.metadataBytes ? readFileSync(path, 'utf8') : '';
  });
  try {
    const parts = receiptsFile.parse(JSON.parse(json));
    return new Map(
      PARTS.flatMap((part) =>
        Object.entries(parts[part]).map(([name, text]) => [CHAIN_PREFIXES[part] + name, text] as const),
      ),
    );
  } catch {
    return undefined;
  }
}

export function writeReceipts(folder: string, entries: Entries): void {
  const partOf = (prefix: string): object =>
    Object.fromEntries(
      [...entries].flatMap(([key, text]) =>
        key.startsWith(prefix) ? [[key.slice(prefix.length), text] as const] : [],
      ),
    );
  const json = JSON.stringify(Object.fromEntries(PARTS.map((part) => [part, partOf(CHAIN_PREFIXES[part])])), null, 2);
  const temporary = temporaryIn(folder);
  try {
    explaining(RECEIPTS_FILE, () => {
      writeFileSync(temporary, `${json}\n`, { flush: true });
      renameSync(temporary, join(folder, RECEIPTS_FILE));
      syncFolder(folder);
    });
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Every file of a kind that exports have, since a reader of a dataset takes in any that it finds. */
export function filesIn(folder: string, within = ''): { path: string; bytes: number }[] {
  const found = explaining(folder, () => readdirSync(join(folder, within), { withFileTypes: true }));
  return found
    .filter(({ name }) => !name.startsWith('.'))
    .sort((a, b) => byUtf8(a.name, b.name))
    .flatMap((entry) => {
      const path = within + entry.name;
      if (entry.isDirectory()) return filesIn(folder, `${path}/`);
      const isExported = /\.(parquet|csv|jsonl|json)$/i.test(path) && path !== RECEIPTS_FILE;
      const stats = isExported ? statSync(join(folder, path), { throwIfNoEntry: false }) : undefined;
      return stats?.isFile() ? { path, bytes: stats.size } : [];
    });
}

/** Never for an archive, whose locks the closing of this descriptor would drop. */
export async function digestOfFile(path: string, advance: (bytes: number) => void): Promise<string> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      advance(chunk.length);
    }
  } catch (error) {
    throw explain(error, path);
  }
  return hash.digest('hex');
}

export async function listExport(folder: string, step: Step): Promise<FileListing> {
  const found = filesIn(folder);
  const progress = { done: 0, all: sum(found, ({ bytes }) => bytes) };
  const files: FileListing['files'] = [];
  for (const file of found) {
    const advance = (bytes: number): void => step(`Hashing ${file.path}`, (progress.done += bytes) / progress.all);
    files.push({ ...file, digest: await digestOfFile(join(folder, file.path), advance) });
  }
  return { files };
}

export function exportDifferences({ content }: Version<'result'>, now: FileListing): SignatureFinding[] {
  const digestsIn = ({ files }: FileListing): Map<string, string> =>
    new Map(files.map(({ path, digest }) => [path, digest]));
  const [signed, present] = [digestsIn('files' in content ? content : { files: [] }), digestsIn(now)];
  const about = (state: SignatureFinding['state'], names: string[], words: string): SignatureFinding[] =>
    names.length > 0 ? [{ state, source: null, names, detail: `${words}: ${listed(names)}.` }] : [];
  const paths = [...signed.keys()];
  return [
    ...about(
      'changed',
      paths.filter((path) => present.has(path) && present.get(path) !== signed.get(path)),
      'Files differ from those that were signed',
    ),
    ...about(
      'changed',
      paths.filter((path) => !present.has(path)),
      'Signed files are gone',
    ),
    ...about(
      'grown',
      [...present.keys()].filter((path) => !signed.has(path)),
      'No signature covers files that were added since',
    ),
  ];
}
