import { type DataType, float64, int64, Type, uint64 } from '@uwdata/flechette';

export interface WideType {
  type: DataType;
  holds(value: bigint | number): boolean;
  convert(value: bigint | number): bigint | number;
}

/** The types that numeric columns are widened to, in order of preference. A `number` stands for a float. */
export const WIDE_TYPES: readonly WideType[] = [
  { type: int64(), holds: (value) => typeof value === 'bigint' && BigInt.asIntN(64, value) === value, convert: BigInt },
  {
    type: uint64(),
    holds: (value) => typeof value === 'bigint' && BigInt.asUintN(64, value) === value,
    convert: BigInt,
  },
  { type: float64(), holds: (value) => typeof value === 'number' || isExactAsFloat(value), convert: Number },
];

export const isNumeric = ({ typeId }: DataType): boolean => typeId === Type.Int || typeId === Type.Float;

/** A greater one would be printed with fewer digits than it has. */
function isExactAsFloat(value: bigint): boolean {
  return Math.abs(Number(value)) <= 2 ** 64 && BigInt(Number(value)) === value;
}
