// `.rez` versions 1 and 2: a tar of Parquet files, with a manifest after each checkpoint. It may be cut short.

import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream';
import { extract } from 'tar-stream';
import { z } from 'zod';
import { RawFile } from '../../archive/pages/raw-file.ts';
import { ascending } from '../../common/collections.ts';
import { MILLISECOND } from '../../common/duration.ts';
import { CambiumError, messageOf } from '../../common/errors.ts';
import { parseExactJson } from '../../common/json.ts';
import { later, spanOf } from '../../common/span.ts';
import { counted, listed } from '../../common/words.ts';
import { nanoseconds, stringMap } from '../../contract/fields.ts';
import { LIMITS } from '../../contract/limits.ts';
import { INTERVAL_KEY, LAYOUT_KEY } from '../../encoders/rezolus/columns.ts';
import { ParquetReader } from '../../parquet/reader.ts';
import { badInput, type Importing, type IncomingSource, readingInput } from '../importing.ts';
import { type OldFile, storeOldFile, streamOf, surveyOldFile, timesOf, withProducerVersion } from './segments.ts';

const [MANIFEST, BLOCK] = ['manifest.json', 512];

const recordingSchema = z.object({
  dir: z.string(),
  labels: stringMap,
  metadata: stringMap,
  complete: z.boolean().nullish(),
  clock_anchor_wall_ns: nanoseconds.nullish(),
  clock_offsets: z.array(z.tuple([nanoseconds, nanoseconds])).nullish(),
  tables: z.array(z.object({ sampler: z.string(), file: z.string().nullish(), files: z.array(z.string()).nullish() })),
});
const manifestSchema = z.object({ version: z.bigint(), recordings: z.array(recordingSchema) });

type Recording = z.infer<typeof recordingSchema>;
type Manifest = z.infer<typeof manifestSchema>;

interface Member {
  name: string;
  offset: number;
  size: number;
}

const namesOf = ({ dir }: Recording, { file, files }: Recording['tables'][number]): string[] =>
  (files?.length ? files : [file ?? []].flat()).map((name) => `${dir}/${name}`);

const namesIn = ({ recordings }: Manifest): string[] =>
  recordings.flatMap((recording) => recording.tables.flatMap((table) => namesOf(recording, table)));

export async function tarRecordings(path: string, importing: Importing): Promise<IncomingSource[]> {
  const raw = importing.hold(new RawFile(path));
  const { members, manifests, fault } = await contentsOf(path, raw, importing);
  const manifest = manifests
    .toReversed()
    .values()
    .map((member) => manifestIn(path, raw, member))
    .find((each) => {
      if (!each) return false;
      const names = namesIn(each);
      return names.every((name) => members.has(name)) && new Set(names).size === names.length;
    });
  if (!manifest) throw badInput(path, `is a tar file without a usable ${MANIFEST}${fault ? `: ${fault}` : ''}`);

  const unlisted = [...new Set(members.keys()).difference(new Set(namesIn(manifest)))].filter((name) =>
    name.endsWith('.parquet'),
  );
  if (fault !== undefined || unlisted.length > 0) {
    const left = `${counted(unlisted.length, 'file')} that it does not list, ${listed(unlisted)}, cannot be placed.`;
    const detail = `It is imported as of its last whole manifest.${unlisted.length > 0 ? ` ${left}` : ''}`;
    importing.note('warning', 'input-cut', `${basename(path)} is not whole${fault ? `: ${fault}` : ''}.`, detail);
  }

  const open = (name: string): OldFile => {
    const { offset = 0, size = 0 } = members.get(name) ?? {};
    const label = `${basename(name)} in ${basename(path)}`;
    importing.step(`Reading ${basename(path)}`, offset / raw.size);
    return readingInput(label, () => {
      const reader = new ParquetReader({
        size,
        read: (at, length) => raw.read(offset + at, Math.min(length, size - at)),
      });
      if (reader.footer.keys.get(LAYOUT_KEY) === 'long')
        throw badInput(label, 'is a long table, which a .rez never held');
      return surveyOldFile(label, reader);
    });
  };
  return manifest.recordings.map((recording) => sourceOf(recording, manifest.version === 1n, open, importing));
}

/** Reads members until one is incomplete, or a manifest makes no sense. */
async function contentsOf(
  path: string,
  raw: RawFile,
  { step }: Importing,
): Promise<{ members: Map<string, Member>; manifests: Member[]; fault?: string }> {
  const found = { members: new Map<string, Member>(), manifests: [] as Member[] };
  const entries = extract();
  // Its errors also end the loop below.
  pipeline(createReadStream(path), entries as unknown as NodeJS.WritableStream, () => undefined);
  try {
    for await (const entry of entries) {
      const { size } = entry.header;
      const member = { name: entry.header.name.replace(/^\.\//, ''), offset: entry.offset + BLOCK, size };
      entry.on('error', () => undefined).resume();
      step(`Reading ${basename(path)}`, member.offset / raw.size);
      if (member.offset + size > raw.size) return { ...found, fault: `it ends inside ${member.name}` };
      if (member.name !== MANIFEST) found.members.set(member.name, member);
      else if (manifestIn(path, raw, member)) found.manifests.push(member);
      else return { ...found, fault: `a ${MANIFEST} in it cannot be read` };
    }
    return found;
  } catch (error) {
    if (error instanceof CambiumError) throw error;
    return { ...found, fault: `it is cut short or damaged (${messageOf(error)})` };
  }
}

function manifestIn(path: string, raw: RawFile, { offset, size }: Member): Manifest | undefined {
  const json = parseExactJson(raw.read(offset, Math.min(size, LIMITS.metadataBytes)).toString());
  const version = manifestSchema.pick({ version: true }).safeParse(json).data?.version ?? 0n;
  if (version > 2n)
    throw new CambiumError(
      'unsupported',
      `${basename(path)} has a manifest of version ${version}, but Cambium reads 1 and 2.`,
    );
  return manifestSchema.safeParse(json).data;
}

function sourceOf(
  recording: Recording,
  isFirstVersion: boolean,
  open: (name: string) => OldFile,
  importing: Importing,
): IncomingSource {
  // Footers are not kept, since a long recording has thousands.
  const tables = recording.tables.flatMap((table) => {
    const names = namesOf(recording, table);
    const stream = streamOf(table.sampler, names.values().map(open));
    return stream ? { stream, names, interval: intervalOf(names.values().map(open)) } : [];
  });
  const streams = tables.map(({ stream }) => stream);
  return {
    record: {
      labels: recording.labels,
      metadata: withProducerVersion(recording.metadata),
      complete: isFirstVersion || recording.complete === true,
      clockAnchor: recording.clock_anchor_wall_ns ?? spanOf(streams)?.first ?? 0n,
    },
    streams,
    store(editor, sourceId) {
      for (const [ts, offset] of recording.clock_offsets ?? []) editor.addClockOffset(sourceId, { ts, offset });
      for (const { stream, names, interval } of tables) {
        for (const file of names.values().map(open)) {
          const keys = new Map(file.reader.footer.keys);
          if (interval !== undefined) keys.set(INTERVAL_KEY, interval);
          storeOldFile(file, keys, [editor, { sourceId, stream: stream.name }], importing);
        }
      }
    },
  };
}

/** The first file's own, or else the median gap in the first files that have one. */
function intervalOf(files: Iterable<OldFile>): string | undefined {
  let times: bigint[] = [];
  for (const { name, reader } of files) {
    const stated = reader.footer.keys.get(INTERVAL_KEY);
    if (stated !== undefined && times.length === 0) return stated;
    times = [...times, ...timesOf(name, reader)];
    if (times.length > 1) break;
  }
  const gaps = times
    .sort(ascending)
    .slice(1)
    .map((time, index) => time - (times[index] ?? time));
  const median = gaps.sort(ascending)[gaps.length >> 1];
  return median === undefined ? undefined : String(later(1n, (median + MILLISECOND / 2n) / MILLISECOND));
}
