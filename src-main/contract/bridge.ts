// Everything that crosses between a window and the main process: the engine's calls, and those only a desktop answers.

import { z } from 'zod';
import type { Failure, Reply } from '../common/errors.ts';
import type { Board } from './boards.ts';
import type { Call, Request, Result } from './calls.ts';
import type { Command } from './commands.ts';
import type { InstalledEncoder } from './encoders.ts';
import { board, path } from './fields.ts';
import type { Operation, Receipt } from './operations.ts';
import type { Progress } from './reports.ts';
import type { Verification } from './verification.ts';

export const THEMES = ['system', 'light', 'dark'] as const;

export const FIRST_TABS = ['charts', 'timeline'] as const;

const preferences = z.strictObject({
  theme: z.enum(THEMES),
  roomyLanes: z.boolean(),
  firstTab: z.enum(FIRST_TABS),
  /** A zone's name, or `local`. */
  zone: z.string(),
  /** The latest that ran, newest first. */
  queries: z.array(z.string()),
  boards: z.array(board),
});
export type Preferences = z.infer<typeof preferences>;

/** It has one of the three outcomes. */
export interface PastJob {
  call: Operation | 'verify';
  finished: bigint;
  receipt?: Receipt;
  verification?: Verification;
  failure?: Failure;
}

/** What a window shows first of the archive that it opens: a comparison with another, or a chart at some time. */
const landing = z.union([
  z.strictObject({ against: path }),
  z.strictObject({ expression: z.string(), time: z.bigint() }),
]);
export type Landing = z.infer<typeof landing>;

const nothing = z.strictObject({});
const menuItem = z.strictObject({ label: z.string(), enabled: z.boolean() }).nullable();

export const shellRequests = {
  start: nothing,
  recentFiles: nothing,
  /** Tells the desktop which archive this window shows or is opening, and which commands apply. */
  setWindow: z.strictObject({ file: path.nullable(), isShown: z.boolean(), enabled: z.array(z.string()) }),
  openInOwnWindow: z.strictObject({ file: path, landing: landing.optional() }),
  sample: nothing,
  chooseArchives: z.strictObject({ several: z.boolean() }),
  chooseInputs: nothing,
  chooseFolder: nothing,
  chooseBoard: nothing,
  chooseOutput: z.strictObject({ suggested: path }),
  saveAs: z.strictObject({ name: path, content: z.union([z.string(), z.instanceof(Uint8Array<ArrayBufferLike>)]) }),
  showInFolder: z.strictObject({ path }),
  copyText: z.strictObject({ text: z.string() }),
  /** Changes those that are given, and returns all. */
  preferences: preferences.partial(),
  pastJobs: z.strictObject({ file: path }),
  encoders: nothing,
  /** The module is chosen in a native dialog, so that the page cannot have any file run. */
  installEncoder: nothing,
  removeEncoder: z.strictObject({ module: path }),
  /** A null item is a separator. */
  showMenu: z.strictObject({ items: z.array(menuItem) }),
};

interface ShellResults {
  start: { file: string | null; landing: Landing | undefined; isMac: boolean; homeFolder: string };
  recentFiles: string[];
  setWindow: undefined;
  openInOwnWindow: undefined;
  sample: { file: string; exists: boolean };
  chooseArchives: string[];
  chooseInputs: string[];
  /** Empty if none was chosen. */
  chooseFolder: string[];
  chooseBoard: Board | null;
  chooseOutput: string | null;
  saveAs: undefined;
  showInFolder: undefined;
  copyText: undefined;
  preferences: Preferences;
  pastJobs: PastJob[];
  encoders: InstalledEncoder[];
  installEncoder: undefined;
  removeEncoder: undefined;
  /** The index of the chosen item. */
  showMenu: number | null;
}

export type ShellCall = keyof typeof shellRequests;
export type ShellRequest<Name extends ShellCall> = z.infer<(typeof shellRequests)[Name]>;
export type ShellResult<Name extends ShellCall> = ShellResults[Name];

export type WindowEvent =
  | { type: 'progress'; id: number; progress: Progress }
  | { type: 'command'; command: Command }
  | { type: 'open'; file: string; landing: Landing | undefined }
  | { type: 'preferences-changed' }
  | { type: 'encoders-changed' };

/** What the preload script gives the page, as `window.cambium`. */
export interface Bridge {
  /** `id` is the page's own number for the call, for progress and `cancel`. */
  engine: <Name extends Call>(id: number, name: Name, request: Request<Name>) => Promise<Reply<Result<Name>>>;
  cancel: (id: number) => Promise<unknown>;
  shell: <Name extends ShellCall>(name: Name, request: ShellRequest<Name>) => Promise<Reply<ShellResult<Name>>>;
  listen: (listener: (event: WindowEvent) => void) => void;
  pathOf: (file: File) => string;
}

export type Channel = 'engine' | 'cancel' | 'shell' | 'event';
