import { test as base, expect } from 'vitest';
import { withFlags } from '../../src-main/cli/hints.ts';
import { Scratch } from './files.ts';

export const test = base.extend({
  async scratch({ onTestFinished }, use) {
    const scratch = new Scratch();
    // These run last first, so after whatever the test left open is closed. Windows removes no open file.
    onTestFinished(() => scratch.remove());
    await use(scratch);
  },
});

/** `message` is matched as a command would print it, so that it covers the hints too. */
export function expectFailure(promise, kind, message) {
  const printed = promise.catch((error) => {
    throw Object.assign(new Error(withFlags(error.message, error.hints, '')), { name: error.name, kind: error.kind });
  });
  return expect(printed).rejects.toMatchObject({ name: 'CambiumError', kind, message: expect.stringMatching(message) });
}

/** Options that cancel a call from its first report of a step like `step`. */
export function cancellingAt(step) {
  const controller = new AbortController();
  return { signal: controller.signal, onProgress: (progress) => step.test(progress.step) && controller.abort() };
}

export { expect };
