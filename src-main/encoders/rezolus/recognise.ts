import type { Row } from '../../archive/records.ts';
import { readFields } from '../../parquet/codec.ts';
import { isUint64, metadataOf } from '../../parquet/columns.ts';
import { readFooter } from '../../parquet/footer.ts';
import type { StreamContext } from '../module.ts';
import { FORMAT_KEY, TIMESTAMP } from './columns.ts';
import { layoutOf, parsed, PARSERS } from './rows.ts';

export function isRezolusSegment(segment: Uint8Array): boolean {
  if (readFooter(segment).keys.has(FORMAT_KEY)) return true;
  // Older segments have no format key.
  const fields = readFields(segment);
  const hasTimestamp = fields.some(({ name, type }) => name === TIMESTAMP && isUint64(type));
  return hasTimestamp && fields.some((field) => metadataOf(field).has('metric_type'));
}

export function isRezolusRow(context: StreamContext, row: Row): boolean {
  const [[, content] = []] = parsed<object>([row], PARSERS[layoutOf(context)]);
  // An empty array is valid in many formats, so it proves nothing.
  return content !== undefined && Object.keys(content).length > 0;
}
