// What the editors of SQL and of expressions share. Each lives in a shadow root, where CodeMirror can style itself
// without an inline stylesheet.

import { autocompletion } from '@codemirror/autocomplete';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { minimalSetup } from 'codemirror';

const LOOK = [
  EditorView.theme({
    '&': { height: '100%', font: '12px / 1.6 var(--mono)' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'inherit' },
    '.cm-content': { padding: 'var(--editor-padding, 12px 10px)' },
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

/** The keys of `own` come before the usual ones. */
export function createEditor(host: HTMLElement, label: string, doc: string, own: Extension): EditorView {
  const root = host.attachShadow({ mode: 'open' });
  const extensions = [
    own,
    minimalSetup,
    LOOK,
    autocompletion(),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': label }),
    EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
  ];
  return new EditorView({ doc, extensions, parent: root, root });
}

/** Chromium would carry the selection's colour over in an inline style, which the page's security policy refuses. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== 'insertText' || data === null || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
  return true;
}
