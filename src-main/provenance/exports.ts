// An export's files, and the `receipts.json` that signs them.

import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { digestOfFile, exists, remove, rename, syncFolder, temporaryIn } from '../archive/disk.ts';
import { explaining } from '../archive/failures.ts';
import { byUtf8, sum } from '../common/collections.ts';
import { parseJson } from '../common/json.ts';
import { LIMITS } from '../contract/limits.ts';
import { CHAIN_PREFIXES } from '../contract/provenance.ts';
import { RECEIPTS_FILE } from '../contract/exports.ts';
import { findingAbout, flawFindings, type SourceFinding } from './findings.ts';
import { sha256 } from './forms.ts';
import type { Headed } from './lineage.ts';
import { EXPORT_ID, type FileListing } from './records.ts';
import type { OnStep } from './sources.ts';
import { type Entries, Store, type Version } from './store.ts';

const texts = z.record(z.string(), z.string());
const receiptsFile = z.object({ receipts: texts, blobs: texts, keys: texts });
const PARTS = receiptsFile.keyof().options;

interface ExportChain extends Headed {
  findings: SourceFinding[];
}

function chainOfExport(folder: string): ExportChain {
  const path = join(folder, RECEIPTS_FILE);
  const entries = exists(path) ? entriesIn(path) : new Map<string, string>();
  const store = new Store(entries ?? new Map());
  const head = store.latest('result', EXPORT_ID);
  const findings = flawFindings(store);
  if (!entries)
    findings.push({ state: 'bad-signature', names: [], detail: `${RECEIPTS_FILE} is malformed, or too large.` });
  else if (!head && exists(path))
    findings.push({ state: 'missing-link', names: [], detail: 'No sound receipt lists the files.' });
  return { store, head, findings };
}

function entriesIn(path: string): Entries | undefined {
  const json = explaining(path, () => {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LIMITS.metadataBytes ? readFileSync(path, 'utf8') : '';
  });
  const parts = receiptsFile.safeParse(parseJson(json)).data;
  if (!parts) return undefined;
  return new Map(
    PARTS.flatMap((part) =>
      Object.entries(parts[part]).map(([name, text]) => [CHAIN_PREFIXES[part] + name, text] as const),
    ),
  );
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
      rename(temporary, join(folder, RECEIPTS_FILE));
      syncFolder(folder);
    });
  } finally {
    remove(temporary);
  }
}

/** A reader of a dataset takes in any file in a table's folder. At the top, other things may lie beside the export. */
export function filesIn(folder: string, within = ''): { path: string; bytes: number }[] {
  const found = explaining(folder, () => readdirSync(join(folder, within), { withFileTypes: true }));
  return found
    .filter(({ name }) => !name.startsWith('.'))
    .sort((a, b) => byUtf8(a.name, b.name))
    .flatMap((entry) => {
      const path = within + entry.name;
      if (entry.isDirectory()) return filesIn(folder, `${path}/`);
      const isExported = within !== '' || (/\.(parquet|csv|jsonl|json|om)$/i.test(path) && path !== RECEIPTS_FILE);
      const stats = isExported ? statSync(join(folder, path), { throwIfNoEntry: false }) : undefined;
      return stats ? { path, bytes: stats.isFile() ? stats.size : 0 } : [];
    });
}

async function listExport(folder: string, step: OnStep): Promise<FileListing> {
  const found = filesIn(folder);
  const progress = { done: 0, all: sum(found, ({ bytes }) => bytes) };
  const files: FileListing['files'] = [];
  for (const file of found) {
    const advance = (bytes: number): void => step(`Hashing ${file.path}`, (progress.done += bytes) / progress.all);
    files.push({ ...file, digest: file.bytes > 0 ? await digestOfFile(join(folder, file.path), advance) : sha256('') });
  }
  return { files };
}

export interface ExaminedExport extends ExportChain {
  listing: FileListing;
}

export async function examineExport(folder: string, step: OnStep): Promise<ExaminedExport> {
  const [chain, listing] = [chainOfExport(folder), await listExport(folder, step)];
  const found = chain.head ? differences(chain.head, listing) : [];
  return { ...chain, listing, findings: [...chain.findings, ...found] };
}

function differences({ content }: Version<'result'>, now: FileListing): SourceFinding[] {
  const digestsIn = ({ files }: FileListing): Map<string, string> =>
    new Map(files.map(({ path, digest }) => [path, digest]));
  const [signed, present] = [digestsIn('files' in content ? content : { files: [] }), digestsIn(now)];
  const { altered = [], gone = [] } = Object.groupBy(signed.keys(), (path) =>
    present.get(path) === signed.get(path) ? 'same' : present.has(path) ? 'altered' : 'gone',
  );
  return [
    ...findingAbout('changed', altered, 'Files differ from those that were signed'),
    ...findingAbout('changed', gone, 'Signed files are gone'),
    ...findingAbout(
      'grown',
      [...present.keys()].filter((path) => !signed.has(path)),
      'No signature covers files that were added since',
    ),
  ];
}
