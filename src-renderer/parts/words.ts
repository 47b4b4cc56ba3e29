/** The engine's messages name a command or its flag in brackets. The window has a control for it instead. */
export const withoutFlags = (message: string): string => message.replace(/ \((--|cambium )[\w .,-]+\)/g, '');
