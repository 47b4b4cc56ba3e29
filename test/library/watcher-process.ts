// Reads an archive again and again until its input ends, and reports each stream that was not one unbroken run.

import { openReader } from '../../dist/index.js';
import { numbersIn } from '../support/kill.ts';

const report = { looks: 0, broken: [] };
process.stdout.write(' ');
process.stdin.resume();
while (!process.stdin.readableEnded) {
  const reader = await openReader(process.argv[2]);
  for (const { name, sealedRows, liveRows } of (await reader.info()).sources[0].streams) {
    const numbers = await numbersIn(reader, 1, name);
    const isRun = numbers.length === sealedRows + liveRows && numbers.every((n, index) => n === numbers[0] + index);
    if (!isRun) report.broken.push(numbers);
    report.looks++;
  }
  await reader.close();
}
console.log(JSON.stringify(report));
