import { expect, test } from 'vitest';
import { observe, stateOf } from '../../src-renderer/state/liveness.ts';

/** The state after some looks, each `[seconds, heartbeat, whether another program holds the archive]`. */
function after(looks, complete = false) {
  let [seen, state] = [undefined, undefined];
  for (const [seconds, heartbeat, inUse] of looks) {
    const source = { complete, heartbeat, heartbeatInterval: 5_000_000_000n, streams: [] };
    seen = observe(seen, source, inUse, seconds * 1000);
    state = stateOf(source, seen, inUse, seconds * 1000);
  }
  return state;
}

test.each([
  ['stopped', 'nobody holds it', [[0, 1n, false]]],
  [
    'checking',
    'someone may hold it',
    [
      [0, 1n, null],
      [14, 1n, null],
    ],
  ],
  [
    'stopped',
    'three beats are missed',
    [
      [0, 1n, true],
      [15, 1n, true],
    ],
  ],
  [
    'live',
    'the heartbeat moves',
    [
      [0, 1n, true],
      [5, 2n, true],
      [19, 2n, true],
    ],
  ],
  [
    'stopped',
    'its recorder lets go',
    [
      [0, 1n, true],
      [5, 2n, true],
      [6, 3n, false],
    ],
  ],
  [
    'live',
    'it moves though no holder ever showed',
    [
      [0, 1n, false],
      [5, 2n, false],
    ],
  ],
])('a source is %s when %s', (state, _, looks) => {
  expect(after(looks)).toBe(state);
});

test('a finished source is finished, whoever holds the archive', () => {
  expect(after([[0, 1n, true]], true)).toBe('finished');
});
