// Edits an expression, with the engine's own grammar and the archive's own names.

import { acceptCompletion, type Completion, type CompletionSource } from '@codemirror/autocomplete';
import { LRLanguage } from '@codemirror/language';
import { type EditorView, keymap } from '@codemirror/view';
import { styleTags, tags } from '@lezer/highlight';
import { FUNCTIONS, spellLabel, spellSelector } from '../../src-main/common/promql/expression.ts';
import { parser } from '../../src-main/common/promql/promql.grammar';
import type { KnownMetric } from '../../src-main/contract/metrics.ts';
import { createEditor } from '../parts/code-editor.ts';

const PROMQL = LRLanguage.define({
  parser: parser.configure({
    props: [
      styleTags({
        'FunctionName by without on ignoring': tags.keyword,
        String: tags.string,
        'Number Duration': tags.number,
        Comment: tags.comment,
      }),
    ],
  }),
});

/** Enter, or leaving the field, ends it with the new text, and Escape with the old. Returns a function that removes it. */
export function editExpression(
  host: HTMLElement,
  text: string,
  metrics: readonly KnownMetric[],
  onend: (text: string, isByKey: boolean) => void,
): () => void {
  let isOver = false;
  const end = (result: string, isByKey: boolean): true => {
    if (!isOver) onend(result, isByKey);
    return (isOver = true);
  };
  const keys = keymap.of([
    { key: 'Enter', run: ({ state }) => end(state.doc.toString(), true) },
    { key: 'Escape', run: () => end(text, true), preventDefault: true },
    { key: 'Tab', run: acceptCompletion },
  ]);
  const view: EditorView = createEditor(host, 'Expression', text, [
    keys,
    PROMQL,
    PROMQL.data.of({ autocomplete: completing(metrics) }),
  ]);
  view.contentDOM.addEventListener('blur', () => document.hasFocus() && end(view.state.doc.toString(), false));
  view.dispatch({ selection: { anchor: text.length } });
  view.focus();
  return () => {
    isOver = true;
    view.destroy();
  };
}

function completing(metrics: readonly KnownMetric[]): CompletionSource {
  return (context) => {
    const [word, whole] = [context.matchBefore(/[a-z_][\w:]*/i), context.state.doc.toString()];
    const from = word?.from ?? context.pos;
    const before = whole.slice(0, from);
    const [, metric, key] = /([\w:]*)\s*\{[^{}]*?(\w+)\s*[=!]~?=?\s*"[^"]*$/.exec(before) ?? [];
    const named = metrics.filter(({ name }) => (metric ? name === metric : whole.includes(name)));
    const relevant = named.length > 0 ? named : metrics;
    const optionsOf = (labels: string[], type: string): Completion[] =>
      [...new Set(labels)].map((label) => ({ label, type }));

    if (key !== undefined && before.split('"').length % 2 === 0) {
      const values = relevant.flatMap(({ values: known }) => known.get(key) ?? []);
      return {
        from: before.lastIndexOf('"') + 1,
        options: optionsOf(
          values.map((value) => JSON.stringify(value).slice(1, -1)),
          'text',
        ),
      };
    }
    if (/(\{([^{}]*,)?|\b(by|without|on|ignoring)\s*\(([^()]*,)?)\s*$/.test(before))
      return {
        from,
        options: optionsOf(
          relevant.flatMap(({ labels }) => labels.map(spellLabel)),
          'property',
        ),
      };
    if ((!word && !context.explicit) || /\d$/.test(before)) return null;
    const names = metrics.map(({ name, kind, description }) => ({
      label: name,
      apply: spellSelector(name),
      detail: kind,
      info: description ?? undefined,
      type: 'variable',
    }));
    return { from, options: [...names, ...optionsOf([...FUNCTIONS, 'by', 'without'], 'function')] };
  };
}
