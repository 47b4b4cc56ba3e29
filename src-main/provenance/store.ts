// The receipts that one source or one export carries. A cell's versions are only ever added to.

import { LRUCache } from 'lru-cache';
import { byUtf8, getOrAdd } from '../common/collections.ts';
import { CambiumError } from '../common/errors.ts';
import { parseJson } from '../common/json.ts';
import { CHAIN_PREFIXES, isChainKey } from '../contract/provenance.ts';
import { checkDerivation } from './derivation.ts';
import { blobOf, demand, Refusal, sha256, timeOf } from './forms.ts';
import { argumentOf, authenticate, fingerprintOf, hashOf, readReceipt, type Receipt } from './receipt.ts';
import { type Content, CONTENTS, DESCRIPTORS, type Fn, MEDIA_TYPE, NAMESPACE } from './records.ts';

/** Receipts, blobs and key documents, by the keys that they have in a source's metadata. */
export type Entries = Map<string, string>;

/** An authentic receipt with its content. */
export type Version<Of extends Fn = Fn> = {
  [Each in Of]: {
    fn: Each;
    id: string;
    hash: string;
    receipt: Receipt;
    fingerprint: string;
    content: Content<Each>;
    /** What holds it, and is needed to check it. */
    entries: Entries;
  };
}[Of];

/** An entry that does not hold up, with the verifier's code for why. */
interface Flaw {
  key: string;
  code: string;
}

/** One has at most 64 keys. */
const LONGEST_KEY_DOCUMENT = 32_000;

// Every source of an archive carries much of the same chain, and the window reads the notes again and again.
const authenticated = new LRUCache<string, string>({ max: 20_000 });

export class Store {
  readonly flaws: Flaw[] = [];
  readonly #entries: Entries;
  /** By a receipt's function and value, since many may name one large blob. */
  readonly #contents = new Map<string, object | string>();
  readonly #byHash = new Map<string, Version>();
  readonly #cells = new Map<string, Version[]>();
  readonly #dependents = new Map<string, Version[]>();

  constructor(metadata: ReadonlyMap<string, string>) {
    this.#entries = new Map([...metadata].filter(([key]) => isChainKey(key)));
    const read = [...this.#entries.keys()]
      .filter((key) => key.startsWith(CHAIN_PREFIXES.receipts))
      .flatMap((key) => this.#attempt(key, () => this.#read(key)) ?? []);
    // Inputs come first. Copies that were signed apart can hold two versions of one time.
    const rank = ({ receipt, fn, hash }: Version): string => `${receipt.tx} ${Number(fn === 'result')} ${hash}`;
    for (const version of read.sort((a, b) => byUtf8(rank(a), rank(b)))) this.#index(version);
    for (const version of read) this.#attempt(CHAIN_PREFIXES.receipts + version.hash, () => this.#checkInputs(version));
  }

  get(hash: string): Version | undefined {
    return this.#byHash.get(hash);
  }

  idsOf(fn: Fn): string[] {
    return [...this.#cells.values()].flatMap(([first]) => (first?.fn === fn ? first.id : []));
  }

  /** Oldest first. With `asOf`, those that had been stored by then. */
  versions<Of extends Fn>(fn: Of, id: string, asOf?: bigint): Version<Of>[] {
    const all = (this.#cells.get(`${fn} ${id}`) ?? []) as Version<Of>[];
    return all.filter(({ receipt }) => asOf === undefined || timeOf(receipt.asof) <= asOf);
  }

  latest<Of extends Fn>(fn: Of, id: string): Version<Of> | undefined {
    return this.versions(fn, id).at(-1);
  }

  inputsOf({ receipt }: Version): Version[] {
    return receipt.inputs.flatMap((hash) => this.get(hash) ?? []);
  }

  dependentsOf({ hash }: Version): Version[] {
    return this.#dependents.get(hash) ?? [];
  }

  /** It and all that it was derived from. */
  chainOf(head: Version): Version[] {
    const chain = new Set([head]);
    for (const version of chain) for (const input of this.inputsOf(version)) chain.add(input);
    return [...chain];
  }

  /** The keys of the receipts that do not hold up, and of all that build on one. */
  unsoundKeys(): Set<string> {
    const keys = new Set(this.flaws.map(({ key }) => key));
    for (const key of keys)
      for (const { hash } of this.#dependents.get(key.slice(CHAIN_PREFIXES.receipts.length)) ?? [])
        keys.add(CHAIN_PREFIXES.receipts + hash);
    return keys;
  }

  /** Adds a receipt as its cell's newest version, once it has passed every check. Adding one again does nothing. */
  append(entries: Entries): Version {
    const key = entries.keys().find((each) => each.startsWith(CHAIN_PREFIXES.receipts)) ?? '';
    for (const [name, text] of entries) this.#entries.set(name, text);
    const version = this.#read(key);
    if (this.get(version.hash)) return version;
    this.#checkInputs(version);
    if (version.receipt.tx <= (this.latest(version.fn, version.id)?.receipt.tx ?? ''))
      throw new CambiumError('conflict', `A version of the ${version.fn} ${version.id} must be later than the last.`);
    this.#index(version);
    return version;
  }

  #read(key: string): Version {
    const json = this.#entries.get(key) ?? '';
    const receipt = readReceipt(json);
    const [hash, { ns, fn }, id] = [hashOf(receipt), receipt.cell, argumentOf(receipt.cell, 'id')?.value];
    demand(key === CHAIN_PREFIXES.receipts + hash, 'E_SIGNATURE');
    const keysKey = CHAIN_PREFIXES.keys + receipt.computed_by.replace(/#.*/, '');
    const keys = this.#entries.get(keysKey);
    demand((keys?.length ?? 0) <= LONGEST_KEY_DOCUMENT, 'E_KEY_DOC');
    const seen = sha256(`${json}\0${keys}`);
    const fingerprint =
      authenticated.get(seen) ?? fingerprintOf(authenticate(receipt, keys === undefined ? [] : [keys]));
    authenticated.set(seen, fingerprint);
    demand(ns === NAMESPACE && Object.hasOwn(DESCRIPTORS, fn) && typeof id === 'string', 'E_FN_UNAVAILABLE');

    const blobKey = CHAIN_PREFIXES.blobs + String(receipt.value).replace(/:.*/s, '');
    const blob = this.#entries.get(blobKey);
    demand(blob !== undefined, 'E_BLOB_UNAVAILABLE');
    const content = getOrAdd(this.#contents, `${fn} ${receipt.value}`, () =>
      receipt.value === blobOf(blob, MEDIA_TYPE)
        ? (CONTENTS[fn as Fn].safeParse(parseJson(blob)).data ?? 'E_SCHEMA')
        : 'E_BLOB_MISMATCH',
    );
    if (typeof content === 'string') throw new Refusal(content);
    const entries = new Map(Object.entries({ [key]: json, [blobKey]: blob, [keysKey]: keys ?? '' }));
    return { fn, id, hash, receipt, fingerprint, content, entries } as Version;
  }

  #checkInputs({ fn, receipt }: Version): void {
    checkDerivation(receipt, DESCRIPTORS[fn], { receipt: (hash) => this.get(hash)?.receipt });
    const requests = receipt.inputs.filter((hash) => this.get(hash)?.fn === 'request');
    demand(fn !== 'result' || requests.length === 1, 'E_INPUT_UNDECLARED');
  }

  #index(version: Version): void {
    this.#byHash.set(version.hash, version);
    getOrAdd(this.#cells, `${version.fn} ${version.id}`, () => []).push(version);
    for (const input of version.receipt.inputs) getOrAdd(this.#dependents, input, () => []).push(version);
  }

  #attempt<Value>(key: string, work: () => Value): Value | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.flaws.push({ key, code: error.message });
      return undefined;
    }
  }
}
