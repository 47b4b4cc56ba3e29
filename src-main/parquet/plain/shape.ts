// A plain column is one of single values, or of lists of them, as recorders write them. The code in this folder reads those
// many times as fast as the decoder in WebAssembly does. It gives up at anything else, damage included, and leaves that to it.

import { type DataType, type Field, list, Precision, Type } from '@uwdata/flechette';
import { PHYSICAL, type SchemaElement } from '../footer.ts';
import type { Branch } from '../project.ts';

export interface Shape {
  /** The physical one, of its values. */
  type: number;
  isList: boolean;
  /** The definition level of a value that is there, and of a row that is not null. */
  deepest: number;
  rowLevel: number;
}

const [REQUIRED, OPTIONAL, REPEATED] = [0, 1, 2];

const isSingle = ({ repetition }: SchemaElement): boolean => repetition === REQUIRED || repetition === OPTIONAL;

export function shapeOf({ elements }: Branch): Shape | undefined {
  const [top, repeated, item] = elements;
  if (!top || !isSingle(top)) return undefined;
  const rowLevel = top.repetition;
  if (elements.length === 1) return { type: top.type, isList: false, deepest: rowLevel, rowLevel };
  const isList = elements.length === 3 && top.children === 1 && repeated?.repetition === REPEATED;
  if (!isList || !item || !isSingle(item)) return undefined;
  return { type: item.type, isList, deepest: rowLevel + 1 + item.repetition, rowLevel };
}

function physicalTypeOf(type: DataType): number | undefined {
  if (type.typeId === Type.Int) return type.bitWidth === 64 ? PHYSICAL.int64 : undefined;
  if (type.typeId === Type.Float) return type.precision === Precision.DOUBLE ? PHYSICAL.double : undefined;
  return type.typeId === Type.Bool ? PHYSICAL.boolean : type.typeId === Type.Utf8 ? PHYSICAL.byteArray : undefined;
}

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** The field, if it is that of a plain column and stored just so. Writers name a list's item in one schema as they do not in the other. */
export function asStored(branch: Branch, field: Field): Field | undefined {
  const [shape, [top, , item]] = [shapeOf(branch), branch.elements];
  const fits = (element: SchemaElement, { nullable, type }: Field): boolean =>
    nullable === (element.repetition === OPTIONAL) &&
    (type.typeId === Type.List || physicalTypeOf(type) === element.type);
  if (!shape || !top || utf8.decode(top.name) !== field.name || !fits(top, field)) return undefined;
  if (field.type.typeId !== Type.List) return shape.isList ? undefined : field;
  const [child] = field.type.children;
  if (!item || child.type.typeId === Type.List || !fits(item, child)) return undefined;
  return { ...field, type: list({ ...child, name: utf8.decode(item.name) }) };
}
