// Opens a reader, an editor or a writer on its thread.

import { createToAppend, openToAppend } from '../../archive/append.ts';
import { holdExclusively } from '../../archive/edit.ts';
import { emptyImage, openImage } from '../../archive/image.ts';
import { readArchive } from '../../archive/read.ts';
import type { SchemaVersion } from '../../archive/schema.ts';
import type { Snapshot } from '../../archive/snapshot.ts';
import { isVacant } from '../../archive/vacancy.ts';
import { walFault } from '../../archive/wal-faults.ts';
import { refuse } from '../../common/errors.ts';
import { MILLISECOND } from '../../common/duration.ts';
import { builtIn, Encoders } from '../../encoders/choose.ts';
import { loadEncoder } from '../../encoders/load.ts';
import { describeSources } from '../../queries/catalog.ts';
import { Appender } from '../../writer/appender.ts';
import { Subscriber } from '../../writer/replica/subscriber.ts';
import { Editing } from './editing.ts';
import { Reading } from './reading.ts';

interface ArchiveOpening {
  /** A path, or an image. */
  archive: string | Uint8Array;
  encoders: readonly string[];
}

interface WriterOpening {
  archive: string;
  /** The schema to create the archive in, or undefined to open one that exists. */
  create: SchemaVersion | undefined;
  /** One of Cambium's own by name, or a module's path. */
  encoder: string;
  busyTimeout: bigint;
  heartbeatInterval: bigint;
  checkpointInterval: bigint;
}

interface SubscriberOpening extends ArchiveOpening {
  archive: string;
  schema: SchemaVersion;
}

const SUBSCRIBER_BUSY_MILLISECONDS = 20_000;

export const OPENERS = {
  async reader({ archive, encoders: given }: ArchiveOpening): Promise<Reading> {
    const encoders = await Encoders.load({ given, installed: [] });
    const { snapshot, close } = typeof archive === 'string' ? await holdSnapshot(archive) : holdImage(archive);
    return checked(new Reading(snapshot, encoders, close), given);
  },

  async editor({ archive, encoders: given }: ArchiveOpening): Promise<Editing> {
    const encoders = await Encoders.load({ given, installed: [] });
    if (typeof archive !== 'string') return checked(new Editing(openImage(archive), encoders), given);
    await readArchive(archive, (snapshot) => {
      refuse(walFault(snapshot));
      if (given.length > 0) describeSources(snapshot, encoders);
    });
    return new Editing(holdExclusively(archive), encoders);
  },

  /** Edits a new archive: a file, or else one in memory. */
  async newEditor({ archive, schema }: { archive: string | undefined; schema: SchemaVersion }): Promise<Editing> {
    if (archive !== undefined) (await createToAppend(archive, schema, 0)).close();
    return OPENERS.editor({ archive: archive ?? emptyImage(schema), encoders: [] });
  },

  async writer({ archive, create, heartbeatInterval, ...opening }: WriterOpening): Promise<Appender> {
    const encoder = builtIn(opening.encoder) ?? (await loadEncoder(opening.encoder));
    const busy = Number(opening.busyTimeout / MILLISECOND);
    const editor = await (create ? createToAppend(archive, create, busy) : openToAppend(archive, busy));
    return new Appender(editor, { encoder, heartbeatInterval }, opening.checkpointInterval);
  },

  async subscriber({ archive, encoders: given, schema }: SubscriberOpening): Promise<Subscriber> {
    const encoders = await Encoders.load({ given, installed: [] });
    const busy = SUBSCRIBER_BUSY_MILLISECONDS;
    const editor = await (isVacant(archive) ? createToAppend(archive, schema, busy) : openToAppend(archive, busy));
    return new Subscriber(editor, encoders);
  },
};

interface Held {
  snapshot: Snapshot;
  close: () => unknown;
}

/** A read that lasts until it is closed. */
function holdSnapshot(file: string): Promise<Held> {
  return new Promise((resolve, reject) => {
    const closing = Promise.withResolvers<undefined>();
    // Every answer was confirmed as it was given, so nothing is left to say at the end.
    const over = readArchive(file, (snapshot) => {
      resolve({ snapshot, close: () => (closing.resolve(undefined), over) });
      return closing.promise;
    }).catch(reject);
  });
}

function holdImage(image: Uint8Array): Held {
  const snapshot = openImage(image);
  return { snapshot, close: () => snapshot.close() };
}

/** Describing the archive is what finds an encoder that fits none of its sources. */
async function checked<Opened extends Reading>(opened: Opened, encoders: readonly string[]): Promise<Opened> {
  try {
    if (encoders.length > 0) opened.info();
    return opened;
  } catch (error) {
    await opened.close();
    throw error;
  }
}
