// The renderer's one way out of its sandbox.

import { fromReply } from '../src-main/common/errors.ts';
import type { Bridge, ShellCall, ShellRequest, ShellResult, WindowEvent } from '../src-main/contract/bridge.ts';
import type { Call, CallOptions, Request, Result } from '../src-main/contract/calls.ts';

const bridge = (window as Window & typeof globalThis & { cambium: Bridge }).cambium;

const listeners = new Set<(event: WindowEvent) => void>();
bridge.listen((event) => {
  for (const listener of listeners) listener(event);
});

/** Returns a function that stops listening. */
export function listen(listener: (event: WindowEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

let lastId = 0;

export async function engine<Name extends Call>(
  name: Name,
  request: Request<Name>,
  options: CallOptions = {},
): Promise<Result<Name>> {
  const id = ++lastId;
  const cancel = (): void => void bridge.cancel(id);
  const stopListening = listen((event) => {
    if (event.type === 'progress' && event.id === id) options.onProgress?.(event.progress);
  });
  options.signal?.addEventListener('abort', cancel);
  try {
    return fromReply(await bridge.engine(id, name, request));
  } finally {
    options.signal?.removeEventListener('abort', cancel);
    stopListening();
  }
}

export async function shell<Name extends ShellCall>(
  name: Name,
  request: ShellRequest<Name>,
): Promise<ShellResult<Name>> {
  return fromReply(await bridge.shell(name, request));
}

export const pathOf = bridge.pathOf;

export const copyText = (text: string): void => void shell('copyText', { text });

/** Null is a separator. An item with nothing to run is greyed out. */
export type MenuItem = { label: string; run: (() => unknown) | undefined } | null;

export async function showMenu(items: readonly MenuItem[]): Promise<void> {
  const chosen = await shell('showMenu', {
    items: items.map((item) => item && { label: item.label, enabled: item.run !== undefined }),
  });
  if (chosen !== null) items[chosen]?.run?.();
}
