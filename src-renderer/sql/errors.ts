/** DuckDB quotes the line, perhaps cut short with dots, and puts carets under the place. */
export function placeOfError(query: string, message: string): { from: number; to: number } | undefined {
  const [, prefix = '', number, quote = '', indent = '', carets = ''] =
    /^(LINE (\d+): (?:\.\.\.)?)(.*?)(?:\.\.\.)?\n( *)(\^+)/m.exec(message) ?? [];
  const lines = query.split('\n');
  const column = lines[Number(number) - 1]?.indexOf(quote) ?? -1;
  if (column < 0) return undefined;
  const lineStart = lines.slice(0, Number(number) - 1).reduce((length, line) => length + line.length + 1, 0);
  const from = Math.min(query.length, lineStart + column + Math.max(0, indent.length - prefix.length));
  return { from, to: Math.min(query.length, from + carets.length) };
}
