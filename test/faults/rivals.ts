// Jobs that delete nothing, on the archives `a` and `b`. Those that make or add to a file all aim at `out`.

import * as cambium from '../../dist/index.js';

const output = 'out';

export const CREATING = {
  'trim a': () => cambium.trim({ file: 'a', output, from: 500n }),
  'copy b': () => cambium.copy({ file: 'b', output }),
  'combine a and b': () => cambium.combine({ files: ['a', 'b'], output }),
  'salvage a': () => cambium.recover({ file: 'a', output }),
  import: () => cambium.importFiles({ inputs: ['table.csv'], output, time: 't', timeUnit: 'ns' }),
};

export const MOVING = {
  'move from a': () => cambium.evict({ files: ['a'], cold: output, before: 1001n }),
  'move from b': () => cambium.evict({ files: ['b'], cold: output, before: 1001n }),
};

export const RIVALS = {
  ...CREATING,
  ...MOVING,
  'seal a': () => cambium.seal({ file: 'a' }),
  'compact a': () => cambium.compact({ files: ['a'], full: true }),
  'restore a': () => cambium.restore({ file: 'a', cold: 'earlier' }),
  'move from a to b': () => cambium.evict({ files: ['a'], cold: 'b', before: 801n }),
};
