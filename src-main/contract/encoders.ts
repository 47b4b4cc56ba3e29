/** The encoders that Cambium has itself, by the version that sources name them by. */
export const JSON_ENCODER = 'json/1';
export const REZOLUS_ENCODER = 'metriken-archive/1';

/** Absolute paths of users' encoders. They travel beside a request, never in it, so a window's page cannot name one. */
export interface EncoderModules {
  /** For this call. Each must fit one of its sources. */
  given: readonly string[];
  /** In the settings. Each is used only for sources that name its version. */
  installed: readonly string[];
}

export interface InstalledEncoder {
  module: string;
  version: string | null;
  /** Why it cannot be used, if it cannot. */
  problem: string | null;
}

/** A program that refuses an archive holding all of these encoders' sources, though it reads some of them. */
export function readerRefusing(
  named: readonly (string | undefined)[],
  used: readonly (string | null)[],
): string | undefined {
  const isForeign = (version: string | undefined): boolean => version !== undefined && version !== REZOLUS_ENCODER;
  return used.includes(REZOLUS_ENCODER) && named.some(isForeign) ? 'Rezolus' : undefined;
}
