// What a person can ask of a window. The native menus, context menus and buttons all draw on this list.

export const COMMANDS = {
  open: { label: 'Open…', accelerator: 'CmdOrCtrl+O' },
  openFolder: { label: 'Open Folder…', accelerator: 'CmdOrCtrl+Shift+O' },
  openSample: { label: 'Open a Sample' },
  combine: { label: 'Combine…' },
  trim: { label: 'Trim…' },
  export: { label: 'Export…', accelerator: 'CmdOrCtrl+E' },
  copy: { label: 'Save a Copy…', accelerator: 'CmdOrCtrl+Shift+S' },
  showInFolder: { label: 'Show in Folder' },
  find: { label: 'Filter Streams', accelerator: 'CmdOrCtrl+F' },
  showTimeline: { label: 'Timeline', accelerator: 'CmdOrCtrl+1' },
  showCallerStore: { label: 'Caller Store', accelerator: 'CmdOrCtrl+2' },
  zoomIn: { label: 'Zoom In', accelerator: 'CmdOrCtrl+=' },
  zoomOut: { label: 'Zoom Out', accelerator: 'CmdOrCtrl+-' },
  fit: { label: 'Fit', accelerator: 'CmdOrCtrl+0' },
  toggleInspector: { label: 'Inspector', accelerator: 'CmdOrCtrl+I' },
  seal: { label: 'Seal…' },
  evict: { label: 'Retention…' },
  restore: { label: 'Restore…' },
  compact: { label: 'Compact…' },
  edit: { label: 'Edit Source…' },
  addEvent: { label: 'Add Event…' },
  pin: { label: 'Pin Range…' },
  unpin: { label: 'Remove Pins…' },
  drop: { label: 'Delete Selected…' },
  verify: { label: 'Verify…' },
  recover: { label: 'Recover…' },
  settings: { label: 'Settings…', accelerator: 'CmdOrCtrl+,' },
  shortcuts: { label: 'Shortcuts', accelerator: 'F1' },
} as const satisfies Record<string, { label: string; accelerator?: string }>;

export type Command = keyof typeof COMMANDS;
