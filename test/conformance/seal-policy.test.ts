import { vi } from 'vitest';
import { SealAccount } from '../../src-main/index.ts';
import { expect, test } from '../support/unit.ts';

function accountOf(policy, ...times) {
  const account = new SealAccount('s', {}, policy);
  account.rotate();
  for (const ts of times) account.add(ts, 10);
  return account;
}

test('C48: alignment cuts on multiples, rounding down before 1970', () => {
  const align = 100n;
  expect([accountOf({ align }, 250n, 299n).isDue, accountOf({ align }, 250n, 299n, 300n).isDue]).toEqual([false, true]);
  expect([299n, 300n].map((ts) => accountOf({ align }, 250n).startsNewBucket(ts))).toEqual([false, true]);
  expect([1n, -100n].map((ts) => accountOf({ align }, -1n).startsNewBucket(ts))).toEqual([true, false]);
  expect(accountOf({ align }).startsNewBucket(5n)).toBe(false);
  expect([accountOf({}, 1n, 2n ** 62n).isDue, accountOf({}, 1n).startsNewBucket(2n ** 62n)]).toEqual([false, false]);
});

test('each limit makes an account with rows due', ({ onTestFinished }) => {
  for (const policy of [{ maxRows: 2 }, { maxBytes: 20 }])
    expect([accountOf(policy, 1n).isDue, accountOf(policy, 1n, 2n).isDue]).toEqual([false, true]);
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [empty, filled] = [accountOf({}), accountOf({}, 1n)];
  vi.advanceTimersByTime(299_999);
  expect(filled.isDue).toBe(false);
  vi.advanceTimersByTime(1);
  expect([empty.isDue, filled.isDue]).toEqual([false, true]);
});

test.for([
  ['cpu_usage', {}, [676, 6291456, 225_000_000_000n]],
  ['scheduler', {}, [767, 7143424, 255_468_750_000n]],
  ['cpu_usage', { source: 'weather', host: 'web-01' }, [564, 5242880, 187_500_000_000n]],
])(
  "C49, C50: only the first segment of %s in %o is staggered, by dendro's figures",
  ([stream, labels, [maxRows, maxBytes, maxAge]]) => {
    const account = new SealAccount(stream, labels);
    expect(account.limits).toEqual({ maxRows, maxBytes, maxAge });
    account.rotate();
    expect(account.limits).toEqual({ maxRows: 900, maxBytes: 8 * 2 ** 20, maxAge: 300_000_000_000n });
  },
);

test.for([
  [{ host: 'alpha' }, { host: 'beta' }, false],
  [{ host: 'web-01' }, { host: 'webm01' }, false],
  [{ arm: 'redis' }, { arm: 'valkey' }, false],
  [{ arm: 'redis' }, { arm: 'REDIS' }, false],
  [{ arm: 'valkey' }, { arm: 'VALKEY' }, true],
])('C49, C50: %o and %o stagger alike: %s', ([a, b, expected]) => {
  const [first, second] = [a, b].map((labels) => new SealAccount('cpu_usage', labels).limits.maxBytes);
  expect([SealAccount.staggerAlike(a, b), first === second]).toEqual([expected, expected]);
  expect(Math.min(first, second)).toBeGreaterThan(4 * 2 ** 20);
});
