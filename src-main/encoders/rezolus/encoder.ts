import type { Field } from '@uwdata/flechette';
import { REZOLUS_ENCODER } from '../../contract/encoders.ts';
import { encode } from '../../parquet/codec.ts';
import { metadataOf, tableOf } from '../../parquet/columns.ts';
import { consuming, type Encoder } from '../encoder.ts';
import { draftCells } from './cell-rows.ts';
import { FORMAT_KEY, OCCUPANT, TIMESTAMP, WALL_OFFSET, WINDOW_BEGIN, WINDOW_WIDTH } from './columns.ts';
import { draftGroup } from './group-rows.ts';
import { draftLong } from './long-rows.ts';
import { namesIndex } from './names-index.ts';
import { draftOccupants } from './occupant-rows.ts';
import { occupantSupport } from './occupant-support.ts';
import { anchors, layoutOf } from './rows.ts';

const DRAFTERS = { cell: draftCells, group: draftGroup, long: draftLong, occupant: draftOccupants };
const FRAME_COLUMNS = new Set([TIMESTAMP, WALL_OFFSET, WINDOW_BEGIN, WINDOW_WIDTH, OCCUPANT]);

const stem = ({ name }: Field): string => name.replace(/:(buckets|window_begin|window_width)$/, '');
const isWindow = ({ name }: Field): boolean => name.endsWith(WINDOW_BEGIN) || name.endsWith(WINDOW_WIDTH);

export const rezolusEncoder: Encoder = {
  name: REZOLUS_ENCODER,
  version: REZOLUS_ENCODER,
  timeColumn: TIMESTAMP,
  anchors,
  support: occupantSupport,

  encode(context, rows) {
    const draft = DRAFTERS[layoutOf(context)](context, rows);
    if (draft.rows === 0) return undefined;
    const hasGaugeHistogram = draft.series?.some(({ column }) => column.kind === 'gaugeHistogram');
    const keys = new Map(draft.keys).set(FORMAT_KEY, hasGaugeHistogram ? '2' : '1');
    const bytes = encode(tableOf(draft.columns, draft.rows), keys);
    return { ...consuming(rows), bytes, index: draft.series && namesIndex(draft.series, keys) };
  },

  // Real columns have names like `226x1`, so people ask for them by metric.
  namesOf: (field) =>
    isWindow(field) ? [] : [metadataOf(field).get('metric') ?? stem(field), stem(field), field.name],

  companionsOf(chosen, fields) {
    const stems = new Set(chosen.values().map(stem));
    return fields.filter((field) => FRAME_COLUMNS.has(field.name) || (isWindow(field) && stems.has(stem(field))));
  },
};
