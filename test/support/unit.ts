import { test as base, expect } from 'vitest';
import { withFlags } from '../../src-main/cli/hints.ts';
import { Scratch } from './files.ts';

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's dependencies from this pattern
  async scratch({}, use) {
    const scratch = new Scratch();
    await use(scratch);
    scratch.remove();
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
