import { untrack } from 'svelte';
import { type Failure, toFailure } from '../../src-main/common/errors.ts';
import { toJson } from '../../src-main/common/json.ts';
import type { Call, Request, Result } from '../../src-main/contract/calls.ts';
import type { Progress } from '../../src-main/contract/reports.ts';
import { engine } from '../client.ts';

/** Calls that read a whole stream take turns, so that the first is answered soon and on a thread that is warm. */
let heavyCalls = Promise.resolve();

interface Running {
  key: string;
  controller: AbortController;
  isStale: boolean;
}

/** An engine call that is asked again whenever its request changes, keeping the last answer meanwhile. */
export class Query<Name extends Call> {
  value = $state.raw<Result<Name>>();
  /** The request that `value` answers. */
  answered = $state.raw<Request<Name>>();
  failure = $state.raw<Failure>();
  progress = $state.raw<Progress>();
  isPending = $state(true);
  #round = $state(0);

  /**
   * Create it while a component starts. `request` returns undefined while there is nothing to ask. A running call is
   * cancelled only when what `questionOf` gives has changed.
   */
  constructor(
    name: Name,
    request: () => Request<Name> | undefined,
    {
      pauseMilliseconds = 0,
      pausesFirst = false,
      isHeavy = false,
      questionOf = (asked: Request<Name>): unknown => asked,
    } = {},
  ) {
    let running: Running | undefined;
    $effect(() => () => running?.controller.abort());
    $effect(() => {
      const asked = request();
      // Reading the round here is also what lets `askAgain` rerun this effect.
      const isFirst = this.#round === 0 && untrack(() => this.value === undefined && this.failure === undefined);
      const key = asked && 'file' in asked ? toJson([this.#round, questionOf(asked)]) : '';
      // A live archive changes sooner than a slow call ends, so the same question may finish before it is put again.
      if (key !== '' && running?.key === key) {
        running.isStale = true;
        return;
      }
      running?.controller.abort();
      running = undefined;
      this.isPending = asked !== undefined;
      if (asked === undefined) {
        this.value = this.answered = this.failure = undefined;
        return;
      }
      const own: Running = (running = { key, controller: new AbortController(), isStale: false });
      const { signal } = own.controller;
      const ask = async (): Promise<void> => {
        if (!signal.aborted) await this.#ask(name, asked, signal);
        if (running !== own) return;
        running = undefined;
        if (own.isStale) this.askAgain();
      };
      // The pause lets someone finish typing.
      setTimeout(
        () => void (isHeavy ? (heavyCalls = heavyCalls.then(ask)) : ask()),
        isFirst && !pausesFirst ? 0 : pauseMilliseconds,
      );
    });
  }

  askAgain(): void {
    this.#round++;
  }

  async #ask(name: Name, request: Request<Name>, signal: AbortSignal): Promise<void> {
    const onProgress = (progress: Progress): void => {
      if (!signal.aborted) this.progress = progress;
    };
    const [outcome] = await Promise.allSettled([engine(name, request, { signal, onProgress })]);
    if (signal.aborted) return;
    this.value = outcome.status === 'fulfilled' ? outcome.value : undefined;
    this.answered = outcome.status === 'fulfilled' ? request : undefined;
    this.failure = outcome.status === 'rejected' ? toFailure(outcome.reason) : undefined;
    this.progress = undefined;
    this.isPending = false;
  }
}
