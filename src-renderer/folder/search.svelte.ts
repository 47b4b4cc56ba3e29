import { SvelteMap } from 'svelte/reactivity';
import { type Failure, toFailure } from '../../src-main/common/errors.ts';
import type { Found } from '../../src-main/contract/maintenance.ts';
import { engine } from '../client.ts';

/** Calls that run at once. The other reading threads stay free for the list. */
const CALLS = 2;
const BATCH = 4;

/** One expression, put to many archives. Their answers come in as they are found. */
export class Search {
  /** Empty while there is no search. */
  expression = $state('');
  /** How many archives are searched. */
  total = $state(0);
  matching = $state(0);
  hidesOthers = $state(false);
  readonly found = new SvelteMap<string, Found>();
  #failure = $state.raw<Failure>();
  #controller = new AbortController();

  readonly isRunning = $derived(this.found.size < this.total && !this.#failure);

  /** That one archive lacks a metric is no fault, but that all do is a slip in the expression. */
  readonly failure = $derived.by(() => {
    if (this.#failure ?? this.isRunning) return this.#failure;
    const failures = Array.from(this.found.values(), ({ failure }) => failure);
    return failures.includes(null) ? undefined : (failures.find((each) => each?.kind === 'query') ?? failures[0]);
  });

  /** Those that could not be read, and so may match unseen. */
  readonly unread = $derived(
    this.isRunning ? 0 : [...this.found.values()].filter(({ failure }) => failure && failure.kind !== 'query').length,
  );

  matches(file: string): boolean {
    return (this.found.get(file)?.matches.length ?? 0) > 0;
  }

  /** An empty expression ends the search. */
  start(expression: string, files: readonly string[]): void {
    this.#controller.abort();
    this.#controller = new AbortController();
    this.found.clear();
    this.expression = expression;
    this.#failure = undefined;
    this.matching = 0;
    this.hidesOthers &&= expression !== '';
    const queue = expression === '' ? [] : [...files];
    this.total = queue.length;
    for (let call = 0; call < CALLS; call++) void this.#work(queue, this.#controller.signal);
  }

  async #work(queue: string[], signal: AbortSignal): Promise<void> {
    const { expression } = this;
    while (queue.length > 0) {
      const [outcome] = await Promise.allSettled([
        engine('find', { inputs: queue.splice(0, BATCH), expression }, { signal }),
      ]);
      if (signal.aborted) return;
      if (outcome.status === 'rejected') {
        this.#failure = toFailure(outcome.reason);
        return;
      }
      for (const found of outcome.value) {
        this.found.set(found.file, found);
        if (found.matches.length > 0) this.matching++;
      }
    }
  }
}
