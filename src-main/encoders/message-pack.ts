import { Unpackr } from 'msgpackr';

const unpacker = new Unpackr({
  useRecords: false,
  mapsAsObjects: false,
  int64AsType: 'bigint',
  structuredClone: false,
});

/** Plain MessagePack, read exactly: maps are `Map`s, and 64-bit integers are `bigint`. */
export const unpackExactly = (bytes: Uint8Array): unknown => unpacker.unpack(bytes);
