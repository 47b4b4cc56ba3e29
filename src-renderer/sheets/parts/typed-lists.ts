// Lists that are typed into one field.

/** Commas part them, except in braces, as in `cpu_usage{id=0,state=user}`. */
export const patternsIn = (text: string): string[] =>
  text
    .split(/,(?![^{]*\})/)
    .map((pattern) => pattern.trim())
    .filter(Boolean);

/** A value runs up to the next `key=`, so it may hold spaces and commas. Undefined if some of the text is no label. */
export function labelsIn(text: string): Map<string, string> | undefined {
  const pairs = text
    .replace(/[\s,]+$/, '')
    .split(/,(?=[^,=]+=)/)
    .flatMap((part) => part.split(/(?<==\s*\S.*)\s+(?=[^\s=]+\s*=)/))
    .filter(Boolean);
  const labels = new Map<string, string>();
  for (const pair of pairs) {
    const [, key, value] = /^([^=]*)=(.*)$/.exec(pair)?.map((part) => part.trim()) ?? [];
    if (!key || !value) return undefined;
    labels.set(key, value);
  }
  return labels;
}
