// Archives held in memory.

import { Connection } from './connection.ts';
import { Editor } from './editor.ts';
import { identifyImage } from './identify.ts';
import { createTables, type SchemaVersion } from './schema.ts';
import { IN_MEMORY } from './sidecars.ts';

const NAME = 'The archive in memory';

/** Works on a copy of `image`, in a transaction. */
export function openImage(image: Uint8Array): Editor {
  const db = new Connection(withJournal(Buffer.from(image), 'rollback'), NAME, 'write');
  try {
    db.exec('PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF; BEGIN');
    return new Editor(db, IN_MEMORY, { layout: identifyImage(db, image) });
  } catch (error) {
    db.close();
    throw error;
  }
}

export function emptyImage(version: SchemaVersion): Uint8Array {
  using db = new Connection(IN_MEMORY, NAME, 'create');
  createTables(db, version);
  return withJournal(db.serialize(), 'wal');
}

/** SQLite cannot open a WAL database in memory. On disk, any other kind would let a reader block a recorder. */
export function withJournal<Image extends Uint8Array>(image: Image, journal: 'rollback' | 'wal'): Image {
  image.subarray(18, 20).fill(journal === 'wal' ? 2 : 1);
  return image;
}
