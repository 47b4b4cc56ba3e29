import { readFileSync } from 'node:fs';
import { describe } from 'vitest';
import { unpack } from 'msgpackr';
import { readArchive } from '../../src-main/archive/read.ts';
import { rezolusEncoder } from '../../src-main/encoders/rezolus/encoder.ts';
import { indexFrames } from '../../src-main/encoders/rezolus/names-index.ts';
import { expect, test } from '../support/unit.ts';
import { python, rezolus, REZOLUS_ARCHIVES } from './oracles.ts';

const decodedIndex = (index) => index && indexFrames(index).map((frame) => unpack(frame));

/** Cambium's segment for each tail, after its first `skip` rows. */
function encodeTails(snapshot, skip) {
  return snapshot.sources().flatMap(({ id }) => {
    const streams = new Set(snapshot.streams(id).map(({ name }) => name));
    return [...streams].flatMap((stream) => {
      const rows = [...snapshot.liveParts({ sourceId: id, stream })].flat();
      if (rows.length <= skip) return [];
      const earlier = rezolusEncoder.anchors({ stream, streams }, rows.slice(0, skip));
      const context = { stream, streams, earlier, skipRow: () => undefined, dropValue: () => undefined };
      return { id, stream, segment: rezolusEncoder.encode(context, rows.slice(skip)) };
    });
  });
}

describe.for(REZOLUS_ARCHIVES)('%s', ([, original]) => {
  test.for([0, 3, 6])(
    "the encoder gives Rezolus's own segments and indexes, after %i rows",
    async (skip, { scratch }) => {
      const file = scratch.copy(original);
      const ours = await readArchive(file, (snapshot) => encodeTails(snapshot, skip));
      const theirs = rezolus('tails', file, scratch.folder, '--skip', skip);

      expect(
        ours.map(({ id, stream, segment }) => [
          id,
          stream,
          segment?.rows,
          segment?.first.toString(),
          segment?.last.toString(),
        ]),
      ).toEqual(theirs.map((tail) => [tail.source_id, tail.stream, tail.rows, tail.first_ts, tail.last_ts]));
      expect(ours.map(({ segment }) => decodedIndex(segment?.index))).toEqual(
        theirs.map(({ index }) => (index ? decodedIndex(readFileSync(scratch.path(index))) : undefined)),
      );
      const pairs = ours.flatMap(({ segment }, index) =>
        segment ? [scratch.write(`ours-${index}`, segment.bytes), scratch.path(theirs[index].file)] : [],
      );
      expect(python('same_tables.py', ...pairs)).toEqual([]);
    },
  );
});
