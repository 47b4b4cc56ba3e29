// A message may point at the request field or the operation that would help. Each front says that in its own way.

export interface Hint {
  /** The place in the text that it belongs to. */
  at: number;
  /** Absent where it is the one that was called. */
  operation?: string;
  field?: string;
  /** What to give that field. */
  value?: string;
}

// Unicode reserves these three characters for a program's internal use.
const PLACEHOLDER = /\ufdd0(\w*)\ufdd1(\w*)\ufdd1(.*?)\ufdd2/g;

/** A placeholder, which keeps its place while a message is put together. An error, a note or a finding takes it out. */
export const hint = ({ operation = '', field = '', value = '' }: Omit<Hint, 'at'>): string =>
  `\ufdd0${operation}\ufdd1${field}\ufdd1${value}\ufdd2`;

export function extractHints(message: string): [text: string, found: { hints?: Hint[] }] {
  const hints: Hint[] = [];
  let removed = 0;
  for (const { 0: placeholder, 1: operation, 2: field, 3: value, index } of message.matchAll(PLACEHOLDER)) {
    hints.push({
      at: index - removed,
      ...(operation && { operation }),
      ...(field && { field }),
      ...(value && { value }),
    });
    removed += placeholder.length;
  }
  return [message.replace(PLACEHOLDER, ''), hints.length > 0 ? { hints } : {}];
}

/** Puts them back: in a front's words, or else as placeholders. */
export const insertHints = (text: string, hints: readonly Hint[] = [], spell: (hint: Hint) => string = hint): string =>
  hints.reduceRight((rest, each) => rest.slice(0, each.at) + spell(each) + rest.slice(each.at), text);
