import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Bridge, Channel, WindowEvent } from '../contract/bridge.ts';

const invoke = <Answer>(channel: Channel, message: object): Promise<Answer> =>
  ipcRenderer.invoke(channel, message) as Promise<Answer>;

const bridge: Bridge = {
  engine: (id, name, request) => invoke('engine', { id, name, request }),
  cancel: (id) => invoke('cancel', { id }),
  shell: (name, request) => invoke('shell', { name, request }),
  listen(listener) {
    ipcRenderer.on('event' satisfies Channel, (_sender, event: WindowEvent) => listener(event));
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('cambium', bridge);
