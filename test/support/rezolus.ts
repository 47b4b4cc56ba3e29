import * as arrow from '@uwdata/flechette';
import { encode } from '../../src-main/parquet/codec.ts';
import { tableOf } from '../../src-main/parquet/columns.ts';
import { SECOND, SYNTH_START } from './files.ts';

/** Three samples of one gauge, as Rezolus writes a Parquet recording. */
export function standaloneRecording() {
  const gauge = new Map(Object.entries({ metric: 'memory_free', metric_type: 'gauge', unit: 'bytes' }));
  const columns = [
    {
      field: arrow.field('timestamp', arrow.uint64(), false),
      values: [0n, 1n, 2n].map((n) => SYNTH_START + n * SECOND),
    },
    { field: arrow.field('0', arrow.int64(), true, gauge), values: [41n, 42n, 43n] },
  ];
  return encode(tableOf(columns, 3), new Map(Object.entries({ source: 'rezolus', sampling_interval_ms: '1000' })));
}
