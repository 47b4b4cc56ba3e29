// The encoders in the settings. Each is code that runs with the user's rights, so only a native dialog adds one.

import { basename } from 'node:path';
import { call } from '../api/engine.ts';
import { CambiumError, messageOf } from '../common/errors.ts';
import type { InstalledEncoder } from '../contract/encoders.ts';
import { chooseToOpen } from './dialogs.ts';
import { changeSettings, readSettings } from './settings.ts';
import { AppWindow } from './windows.ts';

export const installedEncoders = (): Promise<InstalledEncoder[]> => Promise.all(readSettings().encoders.map(describe));

export async function installEncoder(parent: AppWindow): Promise<void> {
  const [module] = await chooseToOpen(parent, {
    title: 'Add an encoder',
    filters: [{ name: 'JavaScript modules', extensions: ['mjs', 'js', 'cjs'] }],
    properties: ['openFile'],
  });
  if (module === undefined) return;
  const { version, problem } = await describe(module);
  if (problem !== null) throw new CambiumError('encoder', problem);
  const rival = (await installedEncoders()).find((other) => other.version === version && other.module !== module);
  if (rival) throw new CambiumError('conflict', `${basename(rival.module)} has the same version. Remove it first.`);
  setEncoders([...new Set([...readSettings().encoders, module])]);
}

export function removeEncoder(module: string): void {
  setEncoders(readSettings().encoders.filter((other) => other !== module));
}

function setEncoders(encoders: string[]): void {
  changeSettings({ encoders });
  for (const window of AppWindow.all()) window.send({ type: 'encoders-changed' });
}

async function describe(module: string): Promise<InstalledEncoder> {
  try {
    const [version = null] = await call('encoderVersions', {}, { encoders: [module] });
    const problem = `${basename(module)} has no version, so Cambium cannot tell which recordings it is for.`;
    return { module, version, problem: version === null ? problem : null };
  } catch (error) {
    return { module, version: null, problem: messageOf(error) };
  }
}
