// The editor's services: each asks Python, and shows the answer in CodeMirror.
import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { ChangeSet } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";

import { $, askFor, element, fill, message, prose, setOptions, toast } from "./dom.js";
import { cursorAt, spanOf } from "./editor.js";
import { isRuleFile } from "./links.js";
import { refused } from "./python.js";

const BEFORE_ERRORS = 30; // milliseconds after a keystroke
const BEFORE_REVIEW = 450;
const MOST_LISTED = 20;

export class Services {
  #timers = [];
  #marks = [];
  #outline = [];

  constructor(editor, project, python) {
    Object.assign(this, { editor, project, python, view: editor.view });
    editor.forRules = [
      autocompletion({ override: [(context) => this.#complete(context)], icons: false }),
      hoverTooltip((_, offset) => this.#describe(offset)),
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "F12", run: () => Boolean(this.define()) },
        { key: "F2", run: () => Boolean(this.rename()) },
        ...lintKeymap,
      ]),
      EditorView.domEventHandlers({ click: (event) => void ((event.ctrlKey || event.metaKey) && this.define()) }),
    ];
    project.on("opened selected", () => this.#schedule(0));
    project.on("edited", () => this.#schedule(BEFORE_REVIEW));
    $("define").onclick = () => this.define();
    $("rename").onclick = () => this.rename();
    $("outline").onchange = ({ target }) => {
      editor.reveal({ file: project.shown, range: this.#outline[target.value].name_range });
      target.value = "";
    };
  }

  /** Asks about the file that is shown. The answer is undefined if that has changed meanwhile. */
  async #ask(method, args, onRefusal) {
    const { files, shown } = this.project;
    if (!isRuleFile(shown)) return undefined;
    const answer = await this.python.ask(method, { file: shown, ...args }).catch(refused(onRefusal));
    return files === this.project.files && shown === this.project.shown ? answer : undefined;
  }

  #cursor(offset = this.view.state.selection.main.head) {
    return { cursor: cursorAt(this.view.state.doc, offset) };
  }

  #schedule(pause) {
    this.#timers.forEach(clearTimeout);
    this.#timers = [setTimeout(() => this.#review(), pause)];
    if (pause) this.#timers.push(setTimeout(() => this.#findErrors(), BEFORE_ERRORS));
    else fill($("marks"));
    $("editor-tools").hidden = !isRuleFile(this.project.shown);
  }

  async #findErrors() {
    const errors = await this.#ask("errors_near", this.#cursor());
    if (errors && (errors.length || this.#marks.some((mark) => mark.severity === "error"))) this.#mark(errors);
  }

  async #review() {
    const showFailure = (errors) =>
      fill(
        $("marks"),
        errors.map((each) => message(each)),
      );
    const review = await this.#ask("review", {}, showFailure);
    if (!review) return;
    if (review.unfinished) return this.#review();
    this.#mark(review.marks);
    this.#outline = review.outline.flatMap((entry) => [
      entry,
      ...entry.children.map((each) => ({ ...each, inner: true })),
    ]);
    const label = ({ keyword, name, inner }) =>
      (inner ? "\u2003" : "") + (name.startsWith(`${keyword} `) ? name : `${keyword} ${name}`);
    const options = this.#outline.slice(0, 1000).map((entry, number) => new Option(label(entry), number));
    setOptions($("outline"), [element("option", { value: "", hidden: true }, "Outline"), ...options]);
  }

  #mark(marks) {
    const { state } = this.view;
    this.#marks = marks;
    const underlines = marks.map((mark) => ({
      ...spanOf(state.doc, mark.range),
      severity: mark.severity,
      message: mark.message,
      renderMessage: () => message(mark),
    }));
    this.view.dispatch(setDiagnostics(state, underlines));
    const row = ({ severity, range, message: text, hint }) =>
      element(
        `button.mark.${severity}`,
        { onclick: () => this.editor.reveal({ file: this.project.shown, range }) },
        element("span.line", {}, `Line ${range.start.line + 1}`),
        element("span", {}, prose(text), hint && element("span.hint", {}, prose(hint))),
      );
    fill($("marks"), marks.length ? marks.slice(0, MOST_LISTED).map(row) : element("p.clean", {}, "No errors"));
  }

  async #describe(offset) {
    const found = await this.#ask("describe", this.#cursor(offset));
    if (!found) return null;
    const { from, to } = spanOf(this.view.state.doc, found.range);
    const notes = found.notes.map((note) => element("p", {}, prose(note)));
    return {
      pos: from,
      end: to,
      above: true,
      create: () => ({ dom: element("div.about", {}, element("pre", {}, found.code), notes) }),
    };
  }

  async #complete(context) {
    if (!context.explicit && !context.matchBefore(/[\p{L}_][\p{L}\p{M}\p{N}_]*|[\p{L}\])]\.|use\s*"[^"]*/u))
      return null;
    const { shown } = this.project;
    const found = await this.python.ask("complete", { file: shown, ...this.#cursor(context.pos) }).catch(refused());
    if (!found) return null;
    const options = found.choices.map(({ label, kind, detail }) => ({
      label,
      detail: detail || kind,
      boost: +(kind === "local"),
    }));
    return { from: spanOf(context.state.doc, found.range).from, options, validFor: /^[\p{L}\p{M}\p{N}_]*$/u };
  }

  async define() {
    const found = await this.#ask("define", this.#cursor());
    if (found === null) toast("Put the cursor on a name that a file declares.");
    if (!found) return;
    if (found.bundled === null) return this.editor.reveal(found);
    const lines = found.bundled
      .split("\n")
      .map((line, number) => element(number === found.range.start.line ? "mark" : "span", {}, `${line}\n`));
    $("bundled-name").textContent = found.file;
    fill($("bundled-text"), lines);
    $("bundled").showModal();
  }

  async rename() {
    const complain = ([error]) => toast(`Not renamed: ${error.message}.`);
    const cursor = this.#cursor();
    const old = await this.#ask("name_at", cursor, complain);
    const name = old && (await askFor(`Rename \`${old}\` everywhere to`, old, "Rename"));
    const places = name && (await this.#ask("places_to_rename", { ...cursor, name }, complain));
    if (!places) return;
    const texts = {};
    for (const file of new Set(places.map((place) => place.file))) {
      const doc = this.view.state.toText(this.project.files[file]);
      const changes = places
        .filter((place) => place.file === file)
        .map(({ range }) => ({ ...spanOf(doc, range), insert: name }));
      texts[file] = ChangeSet.of(changes, doc.length).apply(doc).toString();
    }
    this.project.change(texts);
  }
}
