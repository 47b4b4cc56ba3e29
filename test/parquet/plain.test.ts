import { bool, field, float64, int64, list, Type, uint64, utf8 } from '@uwdata/flechette';
import * as fc from 'fast-check';
import { parquetMetadata } from 'hyparquet';
import { fromIpc, parquetToIpc, readFields, toIpc } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { readFooter } from '../../src-main/parquet/footer.ts';
import { checkPages } from '../../src-main/parquet/pages.ts';
import { isPlainlySound } from '../../src-main/parquet/plain/check.ts';
import { plainDecoder } from '../../src-main/parquet/plain/decode.ts';
import { branchesOf } from '../../src-main/parquet/project.ts';
import { Compression, Table, writeParquet, WriterPropertiesBuilder, WriterVersion } from 'parquet-wasm/node';
import { isRepackable } from '../../src-main/parquet/plain/repack.ts';
import { writeInMemory } from '../../src-main/parquet/writer.ts';
import { expect, test } from '../support/unit.ts';

const SEEDED = { seed: 24, numRuns: 150 };

const count = fc.oneof(fc.constant(0n), fc.bigInt(0n, 3n), fc.bigInt(0n, 2n ** 64n - 1n));
const NUMBERS = [
  [uint64(), count],
  [int64(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)],
  [float64(), fc.double()],
  [list(field('item', uint64())), fc.array(count, { maxLength: 40, size: 'max' })],
];
const OTHERS = [
  [utf8(), fc.string({ unit: 'binary' })],
  [bool(), fc.boolean()],
];

/** One column, with runs of equal values, in small pages and row groups. */
const fileOf = (kinds) =>
  fc
    .tuple(fc.constantFrom(...kinds), fc.boolean())
    .chain(([[type, value], nullable]) =>
      fc.record({
        own: fc.constant(field('c', type, nullable)),
        runs: fc.array(fc.tuple(nullable ? fc.option(value) : value, fc.integer({ min: 1, max: 20 })), {
          minLength: 1,
        }),
        codec: fc.constantFrom('UNCOMPRESSED', 'ZSTD', 'LZ4_RAW'),
        hasDictionary: fc.boolean(),
        hasSecondPages: fc.boolean(),
        groupRows: fc.constantFrom(37, 1000),
      }),
    )
    .map(({ own, runs, codec, hasDictionary, hasSecondPages, groupRows }) => {
      const values = runs.flatMap(([value, length]) => Array(length).fill(value));
      const properties = new WriterPropertiesBuilder()
        .setCompression(Compression[codec])
        .setDictionaryEnabled(hasDictionary)
        // Otherwise that version would choose encodings that are not plain.
        .setWriterVersion(
          hasSecondPages && hasDictionary && own.type.typeId !== Type.Bool ? WriterVersion.V2 : WriterVersion.V1,
        )
        .setMaxRowGroupSize(groupRows)
        .setWriteBatchSize(16)
        .setDataPageSizeLimit(100);
      const table = Table.fromIPCStream(toIpc(tableOf([{ field: own, values }], values.length)));
      return writeParquet(table, properties.build());
    });

const valuesIn = (tables) =>
  tables.flatMap((table) =>
    [...table.getChildAt(0)].map((value) => (ArrayBuffer.isView(value) || Array.isArray(value) ? [...value] : value)),
  );

const byArrowRs = (file) => valuesIn([fromIpc(parquetToIpc(file, 0, readFooter(file).rows))]);

/** Undefined if it gives up. */
function decodedPlainly(file, batchRows) {
  const footer = readFooter(file);
  const next = plainDecoder(file, footer, readFields(file));
  const tables = [];
  for (let left = footer.rows; left > 0; left -= batchRows) tables.push(next(Math.min(left, batchRows)));
  return tables.includes(undefined) ? undefined : valuesIn(tables);
}

const isSound = (file) => isPlainlySound(file, readFooter(file), branchesOf(readFooter(file))[0]);

test('plain columns decode as arrow-rs decodes them, in batches of any size', async () => {
  await fc.assert(
    fc.property(fileOf(NUMBERS), fc.integer({ min: 1, max: 90 }), (file, batchRows) => {
      expect(decodedPlainly(file, batchRows)).toEqual(byArrowRs(file));
    }),
    SEEDED,
  );
});

test('a sound column is seen to be so without WebAssembly', async () => {
  await fc.assert(fc.property(fileOf([...NUMBERS, ...OTHERS]), isSound), SEEDED);
});

test('a damaged column passes only if arrow-rs reads it too, and then has the same values', async () => {
  const outcomes = { passed: 0, refused: 0 };
  await fc.assert(
    fc.property(fileOf([...NUMBERS, ...OTHERS]), fc.nat(), fc.nat(7), (sound, place, bit) => {
      const file = sound.slice();
      const { start, length } = readFooter(file).groups[0].chunks[0];
      file[start + (place % length)] ^= 1 << bit;
      try {
        checkPages(file, readFooter(file));
      } catch {
        return;
      }
      const [passes, values] = [isSound(file), decodedPlainly(file, 50)];
      outcomes[passes ? 'passed' : 'refused']++;
      if (passes) expect(byArrowRs(file)).toHaveLength(readFooter(file).rows);
      if (values) expect(values).toEqual(byArrowRs(file));
    }),
    { ...SEEDED, numRuns: 1500 },
  );
  expect(Math.min(outcomes.passed, outcomes.refused)).toBeGreaterThan(100);
});

test('files that are packed again have the same values, with bounds that cover them', async () => {
  const isUnpackable = (file) => isRepackable(readFooter(file));
  await fc.assert(
    fc.property(fileOf([...NUMBERS, ...OTHERS]).filter(isUnpackable), (file) => {
      const [fields, opened] = [readFields(file), { file, footer: readFooter(file) }];
      const packed = writeInMemory(new Map(), (writer) => {
        for (let times = 0; times < 3; times++) expect(writer.repack(opened, { fields, places: [0] })).toBe(true);
      });
      const values = byArrowRs(file);
      expect(byArrowRs(packed)).toEqual([...values, ...values, ...values]);

      const { row_groups: groups } = parquetMetadata(new Uint8Array(packed).buffer);
      const { statistics } = groups[0].columns[0].meta_data;
      const sorted = values.filter((value) => typeof value === 'bigint').sort((a, b) => (a < b ? -1 : 1));
      if (sorted.length > 0) {
        const cast = fields[0].type.signed ? BigInt.asIntN : BigInt.asUintN;
        expect([cast(64, statistics.min_value), cast(64, statistics.max_value)]).toEqual([sorted[0], sorted.at(-1)]);
        expect(statistics.null_count).toBe(BigInt(3 * (values.length - sorted.length)));
      }
    }),
    SEEDED,
  );
});
