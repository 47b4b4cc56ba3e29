import { field, uint64 } from '@uwdata/flechette';
import { expect, test } from 'vitest';
import { rezolusEncoder } from '../../src-main/encoders/rezolus/encoder.ts';
import { ColumnChoice } from '../../src-main/stream/column-choice.ts';

const FIELDS = [
  { metric: 'cpu_usage', id: '0', state: 'user' },
  { metric: 'cpu_usage', id: '1', state: 'user' },
  { metric: 'cpu_usage', id: '0', state: 'system' },
  { metric: 'cgroup_usage', name: '/a[1],(b)', state: 'user' },
].map((labels, index) =>
  field(String(index), uint64(), true, new Map(Object.entries({ ...labels, metric_type: 'counter' }))),
);

function chosenBy(pattern) {
  const choice = ColumnChoice.of([pattern]);
  const chosen = choice.choose(FIELDS, rezolusEncoder);
  choice.requireMatches();
  return [...chosen].map(({ name }) => name).join();
}

test('a column is chosen by the name that an export gives it', () => {
  expect(rezolusEncoder.titlesOf(FIELDS).map(chosenBy)).toEqual(['0', '1', '2', '3']);
});

test.each([
  ['cpu_usage{state=user}', '0,1'],
  ['cpu_usage{state="user", id=1}', '1'],
  ['c*{state=u*}', '0,1,3'],
  ['cpu_usage{id=0,state=user}#2', '0'],
  ['{id=1,state=system}', '1,2'],
])('%s chooses %s', (pattern, names) => {
  expect(chosenBy(pattern)).toBe(names);
});

test('a metric and labels that no one column has are refused', () => {
  expect(() => chosenBy('cpu_usage{id=1,state=system}')).toThrow('No column matches');
});
