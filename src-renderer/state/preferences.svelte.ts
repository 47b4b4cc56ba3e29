import type { Preferences } from '../../src-main/contract/bridge.ts';
import { listen, shell } from '../client.ts';

export const preferences = $state<Preferences>({
  theme: 'system',
  roomyLanes: false,
  firstTab: 'charts',
  zone: 'UTC',
  queries: [],
  boards: [],
});

const load = (): void => void shell('preferences', {}).then((stored) => Object.assign(preferences, stored));
load();
listen(({ type }) => type === 'preferences-changed' && load());

export function prefer(change: Partial<Preferences>): void {
  Object.assign(preferences, change);
  void shell('preferences', $state.snapshot(change));
}
