// The text editor. It keeps a state, with its own history, for each file of the project.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { Annotation, EditorState } from "@codemirror/state";
import {
  EditorView,
  drawSelection,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";

import { colouring } from "./colouring.js";
import { isRuleFile } from "./links.js";

const fromProject = Annotation.define();

/** Python counts lines from 0, and characters in UTF-16 as JavaScript does. */
export function offsetOf(doc, { line, character }) {
  if (line >= doc.lines) return doc.length;
  const { from, to } = doc.line(line + 1);
  return Math.min(from + character, to);
}

export const spanOf = (doc, { start, end }) => ({ from: offsetOf(doc, start), to: offsetOf(doc, end) });

export function cursorAt(doc, offset) {
  const line = doc.lineAt(offset);
  return [line.number - 1, offset - line.from];
}

export class Editor {
  #states = new Map();
  #file = null;
  #text = null;
  forRules = []; // further extensions, for rule files

  constructor(parent, project) {
    this.project = project;
    this.view = new EditorView({ parent });
    project.on("opened", () => {
      this.#states.clear();
      this.#file = null;
    });
    project.on("opened edited selected", () => this.#follow());
  }

  /** Selects a range of one of the project's files. */
  reveal({ file, range }, takesFocus = true) {
    if (!range || !Object.hasOwn(this.project.files, file)) return;
    if (file !== this.#file) this.project.select(file);
    const { from, to } = spanOf(this.view.state.doc, range);
    const effects = EditorView.scrollIntoView(from, { yMargin: 80 });
    this.view.dispatch({ selection: { anchor: to, head: from }, effects });
    if (takesFocus) this.view.focus();
  }

  #follow() {
    const { shown, files } = this.project;
    if (shown !== this.#file) {
      if (this.#file) this.#states.set(this.#file, this.view.state);
      this.view.setState(this.#states.get(shown) ?? this.#newState(shown, files[shown]));
      this.#file = shown;
      this.#text = this.view.state.doc.toString();
    }
    if (files[shown] !== this.#text) {
      const { doc, selection } = this.view.state;
      const insert = this.view.state.toText((this.#text = files[shown]));
      if (insert.eq(doc)) return; // only its line ends differ
      this.view.dispatch({
        changes: { from: 0, to: doc.length, insert },
        selection: { anchor: Math.min(selection.main.head, insert.length) },
        annotations: fromProject.of(true),
      });
    }
  }

  #newState(name, doc) {
    const onEdit = EditorView.updateListener.of(({ docChanged, state, transactions }) => {
      if (!docChanged || transactions.some((each) => each.annotation(fromProject))) return;
      this.project.change({ [name]: (this.#text = state.doc.toString()) });
    });
    const extensions = [
      isRuleFile(name) ? [colouring, EditorView.lineWrapping, closeBrackets(), bracketMatching(), this.forRules] : [],
      [lineNumbers(), highlightActiveLine(), highlightActiveLineGutter(), highlightSpecialChars(), drawSelection()],
      [history(), highlightSelectionMatches({ minSelectionLength: 2 }), onEdit],
      keymap.of([{ key: "Mod-Enter", run: () => true }]), // the page solves
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": `The text of ${name}` }),
      EditorView.darkTheme.of(true),
    ];
    return EditorState.create({ doc, extensions });
  }
}
