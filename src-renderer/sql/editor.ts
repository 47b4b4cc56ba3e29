import type { Completion, CompletionSource } from '@codemirror/autocomplete';
import { PostgreSQL, sql, type SQLNamespace } from '@codemirror/lang-sql';
import { setDiagnostics } from '@codemirror/lint';
import { Compartment, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import type { Series } from '../../src-main/contract/tables.ts';
import { labelsOf } from '../../src-main/contract/totals.ts';
import { createEditor } from '../parts/code-editor.ts';
import { placeOfError } from './errors.ts';
import { quoted } from '../../src-main/common/sql-text.ts';
import { bySqlName } from './queries.ts';

export class QueryEditor {
  readonly #view: EditorView;
  readonly #names = new Compartment();

  constructor(host: HTMLElement, text: string, onrun: () => void, onchange: (text: string) => void) {
    this.#view = createEditor(host, 'Query', text, [
      keymap.of([{ key: 'Mod-Enter', run: () => (onrun(), true) }]),
      this.#names.of([]),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onchange(state.doc.toString())),
    ]);
  }

  set text(text: string) {
    if (text !== this.#view.state.doc.toString())
      this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: text } });
  }

  /** By stream. A metric completes to the name of its column. */
  set series(streams: ReadonlyMap<string, readonly Series[]>) {
    const schema: SQLNamespace = { sources: [], columns: [], samples: ['time', 'source', 'metric', 'labels', 'value'] };
    this.#view.dispatch({
      effects: this.#names.reconfigure([
        sql({ dialect: PostgreSQL, schema, upperCaseKeywords: true }),
        completing(streams),
      ]),
    });
  }

  /** Underlines the place that DuckDB's message points at. */
  showError(message: string | undefined): void {
    const place = message === undefined ? undefined : placeOfError(this.#view.state.doc.toString(), message);
    const diagnostics =
      place && message ? [{ ...place, severity: 'error' as const, message: message.split('\n', 1).join() }] : [];
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  destroy(): void {
    this.#view.destroy();
  }
}

function completing(streams: ReadonlyMap<string, readonly Series[]>): Extension {
  const autocomplete: CompletionSource = (context) => {
    const word = context.matchBefore(/"?[\w/]+/);
    if (!word && !context.explicit) return null;
    const text = context.state.doc.toString();
    const named = [...streams].filter(([stream]) => text.includes(stream));
    const columns = (named.length > 0 ? named : [...streams]).flatMap(([, series]) =>
      [...bySqlName(series)].flatMap(([name, [first]]) => (first ? { ...first, name } : [])),
    );
    const opening = word?.text.startsWith('"') ? '"' : '';
    const options: Completion[] = [
      ...[...streams.keys()].map((stream) => ({ label: opening + stream, apply: quoted(stream), type: 'type' })),
      ...columns.map((column) => ({
        label: opening + column.metric,
        detail: labelsOf(column).join(' '),
        apply: quoted(column.name),
        type: 'property',
      })),
    ];
    return { from: word?.from ?? context.pos, options };
  };
  return PostgreSQL.language.data.of({ autocomplete });
}
