import { importFiles, info, rows } from '../../src-main/index.ts';

let count = 0;

/** A stream's rows as objects, without their nulls. */
export async function objectsIn(file, stream) {
  const page = await rows({ file, stream });
  const objectOf = (row) =>
    Object.fromEntries(
      page.columns
        .map(({ name }, index) => [name, row[index]])
        .filter(([name, cell]) => cell !== null && name !== '_wall_offset'),
    );
  return page.rows.map(objectOf);
}

/** Imports into a new archive, and returns the receipt with each stream's rows as `held`. */
export async function imported(scratch, inputs, more = {}) {
  const output = scratch.path(`imported-${count++}.dendro`);
  const receipt = await importFiles({ inputs: [inputs].flat(), output, ...more });
  const held = {};
  for (const { name } of (await info({ file: output })).sources[0].streams) held[name] = await objectsIn(output, name);
  return { ...receipt, held };
}
