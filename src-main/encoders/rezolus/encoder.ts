import { REZOLUS_ENCODER } from '../../contract/encoders.ts';
import { encode } from '../../parquet/codec.ts';
import { metadataOf, tableOf } from '../../parquet/columns.ts';
import { consuming, type Encoder } from '../encoder.ts';
import { draftCells } from './cell-rows.ts';
import { FORMAT_KEY, isFrameColumn, isWindow, labelsIn, stemOf, TIMESTAMP } from './columns.ts';
import { draftGroup } from './group-rows.ts';
import { draftLong } from './long-rows.ts';
import { machineIn } from './machine.ts';
import { namesIndex } from './names-index.ts';
import { draftOccupants } from './occupant-rows.ts';
import { occupantSupport } from './occupant-support.ts';
import { overview } from './overview.ts';
import { reading } from './reading.ts';
import { rewriting } from './rewriting.ts';
import { anchors, layoutOf } from './rows.ts';
import { sqlMacros } from './sql.ts';
import { standalone } from './standalone.ts';

const DRAFTERS = { cell: draftCells, group: draftGroup, long: draftLong, occupant: draftOccupants };

export const rezolusEncoder: Encoder = {
  name: REZOLUS_ENCODER,
  version: REZOLUS_ENCODER,
  timeColumn: TIMESTAMP,
  anchors,
  support: occupantSupport,
  standalone,
  sqlMacros,
  overview,
  machineIn,
  ...reading,
  ...rewriting,

  encode(context, rows) {
    const draft = DRAFTERS[layoutOf(context)](context, rows);
    if (draft.rows === 0) return undefined;
    const hasGaugeHistogram = draft.series?.some(({ column }) => column.kind === 'gaugeHistogram');
    const keys = new Map(draft.keys).set(FORMAT_KEY, hasGaugeHistogram ? '2' : '1');
    const bytes = encode(tableOf(draft.columns, draft.rows), keys);
    return { ...consuming(rows), bytes, index: draft.series && namesIndex(draft.series, keys) };
  },

  // Real columns have names like `226x1`, so people ask for them by metric or label.
  namesOf(field) {
    if (isWindow(field)) return [];
    const metadata = metadataOf(field);
    const labels = labelsIn(metadata).map(([key, value]) => `${key}=${value}`);
    return [metadata.get('metric') ?? stemOf(field), stemOf(field), field.name, ...labels];
  },

  breakdownsOf: (metric) => [
    { metric: `cgroup_${metric}`, label: 'name', title: 'By cgroup' },
    { metric: `task_${metric.replace(/^cgroup_/, '')}`, label: 'comm', title: 'By task' },
  ],

  companionsOf(chosen, fields) {
    const stems = new Set(chosen.values().map(stemOf));
    return fields.filter((field) => isFrameColumn(field) || (isWindow(field) && stems.has(stemOf(field))));
  },
};
