// Users' own encoders. A module is loaded only because a user named it, never because an archive did.

import { realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { explaining } from '../archive/failures.ts';
import type { Row } from '../archive/records.ts';
import { CambiumError, messageOf } from '../common/errors.ts';
import { exactJson, isRecord } from '../common/json.ts';
import type { Encoder } from './encoder.ts';
import type { EncoderModule } from './module.ts';
import { encodeObjects, jsonEncoder } from './json/encoder.ts';
import { requireObject } from './json/members.ts';

const MEMBER_TYPES = {
  version: 'string',
  timeColumn: 'string',
  check: 'function',
  anchors: 'function',
  mergeKeys: 'function',
  decode: 'function',
  encode: 'function',
};

/** `path` is absolute. */
export async function loadEncoder(path: string): Promise<Encoder> {
  const module = await importEncoder(path);
  const { version } = module;
  const common = { name: version ?? path, version, check: module.check?.bind(module) };
  if ('encode' in module) {
    const { timeColumn } = module;
    return {
      ...common,
      timeColumn,
      anchors: module.anchors?.bind(module),
      mergeKeys: module.mergeKeys?.bind(module),
      encode: module.encode.bind(module),
      companionsOf: (_chosen, fields) => fields.filter(({ name }) => name === timeColumn),
    };
  }
  const objectOf = (row: Row): Buffer => {
    const columns = module.decode(row);
    if (isRecord(columns)) return requireObject(Buffer.from(exactJson(columns)));
    throw new Error('decode must return an object');
  };
  return {
    ...jsonEncoder,
    ...common,
    check: common.check ?? ((row) => void objectOf(row)),
    encode: (context, rows) => encodeObjects(context, rows, objectOf),
  };
}

async function importEncoder(path: string): Promise<EncoderModule> {
  const refusal = (reason: string, cause?: unknown): CambiumError =>
    new CambiumError('encoder', `${basename(path)} cannot be used as an encoder: ${reason}.`, { cause });

  // A thread keeps every module that it has loaded, so an edited file needs a new address.
  const address = `${pathToFileURL(path).href}?${explaining(path, () => statSync(path).mtimeMs)}`;
  // CommonJS has a cache of its own, which goes by the real path alone.
  Reflect.deleteProperty(createRequire(path).cache, realpathSync(path));
  const { default: module } = (await import(address).catch((error: unknown) => {
    throw refusal(messageOf(error), error);
  })) as { default?: unknown };

  if (!isRecord(module)) throw refusal('its default export is not an object');
  if ('encode' in module === 'decode' in module) throw refusal('it needs either a decode or an encode function');
  for (const [member, type] of Object.entries(MEMBER_TYPES)) {
    if (member in module && typeof module[member] !== type) throw refusal(`its ${member} is not a ${type}`);
  }
  return module as object as EncoderModule;
}
