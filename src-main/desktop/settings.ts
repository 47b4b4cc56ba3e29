import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { exists, rename } from '../archive/disk.ts';
import { home, SETTINGS_FILE as FILE } from '../archive/user-folders.ts';
import { attempt } from '../common/errors.ts';

import { FIRST_TABS, THEMES } from '../contract/bridge.ts';
import { board } from '../contract/fields.ts';

// Loose, so that the settings of a later release survive a visit from this one.
const schema = z.looseObject({
  recentFiles: z.array(z.string()).catch([]),
  encoders: z.array(z.string()).catch([]),
  theme: z.enum(THEMES).catch('system'),
  roomyLanes: z.boolean().catch(false),
  firstTab: z.enum(FIRST_TABS).catch('charts'),
  zone: z.string().catch('UTC'),
  queries: z.array(z.string()).catch([]),
  // One faulty board makes the file count as broken, which keeps a copy of it.
  boards: z.array(board).default([]),
});

type Settings = z.infer<typeof schema>;

/** Undefined if they are missing or broken. */
const storedSettings = (): Settings | undefined => attempt(() => schema.parse(JSON.parse(readFileSync(FILE, 'utf8'))));

export const readSettings = (): Settings => storedSettings() ?? schema.parse({});

export function changeSettings(change: Partial<Settings>): void {
  try {
    mkdirSync(home, { recursive: true });
    // A slip in editing the file by hand should not cost the saved queries.
    if (!storedSettings() && exists(FILE)) rename(FILE, `${FILE}.broken`);
    const temporary = `${FILE}.${process.pid}`;
    writeFileSync(temporary, JSON.stringify({ ...readSettings(), ...change }, null, 2));
    rename(temporary, FILE);
  } catch (error) {
    // A full disk is a reason to open an archive, so it must not prevent that.
    console.warn('Settings were not saved:', error);
  }
}
