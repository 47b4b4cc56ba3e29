import { type Failure, toFailure } from '../../src-main/common/errors.ts';
import type { Request } from '../../src-main/contract/calls.ts';
import type { Progress } from '../../src-main/contract/reports.ts';
import type { SqlResult } from '../../src-main/contract/tables.ts';
import { engine } from '../client.ts';
import { prefer, preferences } from '../state/preferences.svelte.ts';

const REMEMBERED = 50;

/** A window's query and its result, which outlast a change of tab. */
export class SqlSession {
  text = $state('');
  isLimitedToRange = $state(true);
  result = $state.raw<SqlResult & { request: Request<'sql'>; seconds: number }>();
  failure = $state.raw<Failure>();
  /** Set while a query runs. */
  progress = $state.raw<Progress>();
  saved = $state<string>();
  #controller = new AbortController();

  async run(request: Request<'sql'>): Promise<void> {
    const started = performance.now();
    await this.#attempt(async (options) => {
      this.result = {
        ...(await engine('sql', request, options)),
        request,
        seconds: (performance.now() - started) / 1000,
      };
      prefer({ queries: [...new Set([request.query, ...preferences.queries])].slice(0, REMEMBERED) });
    });
  }

  /** Runs the query of the result again, for all its rows. */
  async save(request: Request<'sql'>, output: string): Promise<void> {
    await this.#attempt(async (options) => {
      const format = /\.(jsonl|ndjson|json)$/i.test(output) ? 'jsonl' : 'csv';
      await engine('saveSql', { ...request, output, format, force: true }, options);
      this.saved = output;
    });
  }

  cancel(): void {
    this.#controller.abort();
  }

  async #attempt(
    work: (options: { signal: AbortSignal; onProgress: (progress: Progress) => void }) => Promise<void>,
  ): Promise<void> {
    if (this.progress) return;
    this.#controller = new AbortController();
    this.failure = this.saved = undefined;
    this.progress = { step: 'Starting', fraction: null };
    try {
      await work({ signal: this.#controller.signal, onProgress: (progress) => (this.progress &&= progress) });
    } catch (error) {
      this.failure = toFailure(error);
    }
    this.progress = undefined;
  }
}
