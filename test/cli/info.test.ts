import { CAMBIUM, runProgram } from '../support/cli.ts';
import { withFullEvent } from '../support/events.ts';
import { expect, test } from '../support/unit.ts';

test("info shows an event's optional keys", ({ scratch }) => {
  expect(runProgram([...CAMBIUM, 'info', withFullEvent(scratch.fixture('json-v5'))]).stdout).toContain(
    'Failover  for 5 s  kind=incident  source=valkey  node=web-01  instance=2  rack=r7  labels.node=old  Disk lost\n',
  );
});
