// The query editor. It lives in a shadow root, where CodeMirror can style itself without an inline stylesheet.

import { autocompletion, type Completion, type CompletionSource } from '@codemirror/autocomplete';
import { PostgreSQL, sql, type SQLNamespace } from '@codemirror/lang-sql';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { Compartment, type Extension, Prec } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { minimalSetup } from 'codemirror';
import type { Series } from '../../src-main/contract/tables.ts';
import { labelsOf } from '../../src-main/contract/totals.ts';
import { placeOfError } from './errors.ts';
import { quoted } from '../../src-main/common/sql-text.ts';

const LOOK = [
  EditorView.theme({
    '&': { height: '100%', font: '12px / 1.6 var(--mono)' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'inherit' },
    '.cm-content': { padding: '12px 10px' },
    '.cm-cursor': { borderLeftColor: 'var(--text)' },
    '.cm-selectionBackground': { background: 'var(--selected) !important' },
    // Its own underline is an image, which the page's security policy refuses.
    '.cm-lintRange-error': { backgroundImage: 'none !important', textDecoration: 'underline wavy var(--removed)' },
    '.cm-tooltip': { border: 'var(--line)', background: 'var(--chrome)' },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, color: 'var(--accent)' },
      { tag: tags.string, color: 'var(--live)' },
      { tag: tags.number, color: 'var(--event)' },
      { tag: tags.comment, color: 'var(--muted)' },
    ]),
  ),
];

export class QueryEditor {
  readonly #view: EditorView;
  readonly #names = new Compartment();

  constructor(host: HTMLElement, text: string, onrun: () => void, onchange: (text: string) => void) {
    const root = host.attachShadow({ mode: 'open' });
    const extensions = [
      Prec.highest(keymap.of([{ key: 'Mod-Enter', run: () => (onrun(), true) }])),
      minimalSetup,
      LOOK,
      autocompletion(),
      this.#names.of([]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'Query' }),
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onchange(state.doc.toString())),
    ];
    this.#view = new EditorView({ doc: text, extensions, parent: root, root });
  }

  set text(text: string) {
    if (text !== this.#view.state.doc.toString())
      this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: text } });
  }

  /** By stream. A metric completes to the stored name of its column. */
  set series(streams: ReadonlyMap<string, readonly Series[]>) {
    const schema: SQLNamespace = { sources: [], columns: [] };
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

/** Chromium would carry the selection's colour over in an inline style, which the page's security policy refuses. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== 'insertText' || data === null || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
  return true;
}

function completing(streams: ReadonlyMap<string, readonly Series[]>): Extension {
  const autocomplete: CompletionSource = (context) => {
    const word = context.matchBefore(/"?[\w/]+/);
    if (!word && !context.explicit) return null;
    const text = context.state.doc.toString();
    const named = [...streams].filter(([stream]) => text.includes(stream));
    const columns = (named.length > 0 ? named : [...streams]).flatMap(([, series]) => [
      ...new Map(series.map((each) => [each.name, each])).values(),
    ]);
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
