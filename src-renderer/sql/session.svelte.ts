import { CambiumError, type Failure, isKind, toFailure } from '../../src-main/common/errors.ts';
import type { Request } from '../../src-main/contract/calls.ts';
import type { Progress } from '../../src-main/contract/reports.ts';
import type { SqlResult } from '../../src-main/contract/tables.ts';
import { engine } from '../client.ts';
import { prefer, preferences } from '../state/preferences.svelte.ts';

const REMEMBERED = 50;
const FORMATS = new Map<string, Request<'saveSql'>['format']>([
  ['csv', 'csv'],
  ['tsv', 'tsv'],
  ['jsonl', 'jsonl'],
  ['ndjson', 'jsonl'],
  ['parquet', 'parquet'],
]);

/** A window's query and its result, which outlast a change of tab. */
export class SqlSession {
  text = $state('');
  isLimitedToRange = $state(true);
  isLimitedToSources = $state(true);
  result = $state.raw<SqlResult & { request: Request<'sql'>; seconds: number }>();
  failure = $state.raw<Failure>();
  /** Set while a query runs. */
  progress = $state.raw<Progress>();
  saved = $state.raw<{ output: string; count: number }>();
  #controller = new AbortController();

  async run(request: Request<'sql'>): Promise<void> {
    const started = performance.now();
    await this.#watching(async (options) => {
      this.failure = undefined;
      try {
        const answer = await engine('sql', request, options);
        this.result = { ...answer, request, seconds: (performance.now() - started) / 1000 };
        prefer({ queries: [...new Set([request.query, ...preferences.queries])].slice(0, REMEMBERED) });
      } catch (error) {
        [this.result, this.failure] = [undefined, toFailure(error)];
      }
    });
  }

  /** Saves the rows that are shown. Only where those are not all is the query run again. */
  async save(output: string): Promise<void> {
    if (!this.result) return;
    const { request, columns, rows, truncated } = this.result;
    const format = FORMATS.get(output.toLowerCase().split('.').at(-1) ?? '');
    if (!format) throw new CambiumError('usage', 'Nothing was saved. End the name in .csv, .tsv, .jsonl or .parquet.');
    const target = { file: request.file, output, format, force: true };
    await this.#watching(async (options) => {
      const { count } = await (truncated
        ? engine('saveSql', { ...request, ...target }, options)
        : engine('saveResult', { ...target, columns, rows }, options));
      this.saved = { output, count };
    });
  }

  cancel(): void {
    this.#controller.abort();
  }

  async #watching(
    work: (options: { signal: AbortSignal; onProgress: (progress: Progress) => void }) => Promise<void>,
  ): Promise<void> {
    if (this.progress) return;
    this.#controller = new AbortController();
    this.saved = undefined;
    this.progress = { step: 'Starting', fraction: null };
    try {
      await work({ signal: this.#controller.signal, onProgress: (progress) => (this.progress &&= progress) });
    } catch (error) {
      if (!isKind(error, 'cancelled')) throw error;
    } finally {
      this.progress = undefined;
    }
  }
}
