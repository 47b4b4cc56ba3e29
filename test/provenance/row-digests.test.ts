import { digestRows } from '../../src-main/encoders/digest.ts';
import { jsonEncoder } from '../../src-main/encoders/json/encoder.ts';
import { decode } from '../../src-main/parquet/codec.ts';
import { parquetSegment } from '../support/segments.ts';
import { expect, test } from '../support/unit.ts';

test('the digest of a row, which signatures store, ignores the order of columns and never changes', () => {
  const digestOf = (columns) => digestRows(jsonEncoder, decode(parquetSegment(7, 1, { columns }).bytes)).get(7n);
  expect(digestOf(['a', 'b'])).toBe(digestOf(['b', 'a']));
  expect(digestOf(['a', 'b'])).toMatchInlineSnapshot(`"nwNm9ihoTuvl4gad/JTXijYV+zbxDVi7+TiH8+pTSFQ="`);
});
