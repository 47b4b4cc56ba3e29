import { test as base, expect } from 'vitest';
import { Scratch } from './files.ts';

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's dependencies from this pattern
  async scratch({}, use) {
    const scratch = new Scratch();
    await use(scratch);
    scratch.remove();
  },
});

export function expectFailure(promise, kind, message) {
  return expect(promise).rejects.toMatchObject({ name: 'CambiumError', kind, message: expect.stringMatching(message) });
}

/** Options that cancel a call from its first report of a step like `step`. */
export function cancellingAt(step) {
  const controller = new AbortController();
  return { signal: controller.signal, onProgress: (progress) => step.test(progress.step) && controller.abort() };
}

export { expect };
