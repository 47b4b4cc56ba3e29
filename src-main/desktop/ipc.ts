// The only code that touches ipcMain. Every message is checked for its sender and its shape.

import { ipcMain } from 'electron';
import { z } from 'zod';
import { call } from '../api/engine.ts';
import { CambiumError, toReply } from '../common/errors.ts';
import { type Channel, type ShellCall, type ShellRequest, shellRequests } from '../contract/bridge.ts';
import { type Call, isCall, type Request } from '../contract/calls.ts';
import { isOperation } from '../contract/operations.ts';
import { validate } from '../contract/validate.ts';
import { remembering } from './past-jobs.ts';
import { isOwnPage } from './security.ts';
import { readSettings } from './settings.ts';
import { shellHandlers } from './shell.ts';
import { AppWindow } from './windows.ts';

const running = new Set<Promise<unknown>>();

/** Settles once no engine call is left. Ending the process sooner would leave a temporary file behind. */
export const callsSettled = (): Promise<unknown> | undefined =>
  running.size > 0 ? Promise.allSettled(running) : undefined;

export function listenToWindows(): void {
  handle(
    'engine',
    z.strictObject({ id: z.int(), name: z.string().refine(isCall), request: z.unknown() }),
    async ({ id, name, request }, window) => {
      const controller = new AbortController();
      const { signal } = controller;
      // The engine validates the request itself.
      const run = (): Promise<unknown> =>
        call(
          name,
          request as Request<Call>,
          { signal, onProgress: (progress) => window.send({ type: 'progress', id, progress }) },
          { installed: readSettings().encoders },
        );
      const result = name === 'verify' || isOperation(name) ? remembering(name, request, run, signal) : run();
      window.calls.set(id, { name, controller });
      running.add(result);
      try {
        return await result;
      } finally {
        window.calls.delete(id);
        running.delete(result);
      }
    },
  );

  handle('cancel', z.strictObject({ id: z.int() }), ({ id }, window) => window.calls.get(id)?.controller.abort());

  const shellCall = z.enum(Object.keys(shellRequests) as ShellCall[]);
  handle('shell', z.strictObject({ name: shellCall, request: z.unknown() }), ({ name, request }, window) =>
    answerShell(name, request, window),
  );
}

// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it ties a handler to its own request
function answerShell<Name extends ShellCall>(name: Name, request: unknown, window: AppWindow): unknown {
  return shellHandlers[name](validate<unknown>(name, shellRequests[name], request) as ShellRequest<Name>, window);
}

function handle<Message>(
  channel: Channel,
  schema: z.ZodType<Message>,
  answer: (message: Message, window: AppWindow) => unknown,
): void {
  ipcMain.handle(channel, ({ sender, senderFrame }, message: unknown) =>
    toReply(() => {
      const window = AppWindow.of(sender);
      if (!window || senderFrame !== sender.mainFrame || !isOwnPage(senderFrame.url)) {
        throw new CambiumError('no-access', "Only Cambium's own page may call it.");
      }
      return answer(validate(channel, schema, message), window);
    }),
  );
}
