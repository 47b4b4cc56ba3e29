/** The engine's messages name a command line's flag in brackets. The window has a control for it instead. */
export const withoutFlags = (message: string): string => message.replace(/ \(--[a-z -]+\)/g, '');
