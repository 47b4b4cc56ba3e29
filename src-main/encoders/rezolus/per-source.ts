import { isRecord, parseJson } from '../../common/json.ts';

const valuesOf = (value: unknown): unknown[] => (isRecord(value) ? Object.values(value) : []);

/** The JSON under a key of the metadata. A combined recording has it under each of its sources too. */
export function allUnder(metadata: ReadonlyMap<string, string>, key: string): Record<string, unknown>[] {
  const services = valuesOf(parseJson(metadata.get('per_source_metadata') ?? '')).flatMap((own) => [
    own,
    ...valuesOf(own),
  ]);
  return [metadata.get(key), ...services.map((each) => (isRecord(each) ? each[key] : undefined))]
    .map((value) => (typeof value === 'string' ? parseJson(value) : value))
    .filter(isRecord);
}
