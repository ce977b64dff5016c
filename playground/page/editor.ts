// The editor, and a tab for each of the user's files. Tab moves the focus on, as everywhere else in the page.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { actionButton } from "../../tools/gpusim/report/page/dom.js";
import type { Problem } from "./problems.js";
import type { TextFile } from "./state.js";
import { syntaxOf } from "./syntax.js";

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: ".8rem" },
  ".cm-scroller": { fontFamily: "ui-monospace, monospace" },
  ".cm-content": { caretColor: "var(--ink)" },
  ".cm-gutters, .cm-panels, .cm-tooltip": { background: "var(--page)", color: "var(--faint)", borderColor: "var(--rule)" },
  ".cm-tooltip": { color: "var(--ink)" },
  ".cm-button, .cm-textfield": { background: "var(--paper)", color: "var(--ink)" },
  ".cm-activeLineGutter": { background: "var(--chosen)" },
  "&.cm-focused": { outline: "2px solid var(--waves)", outlineOffset: "-2px" },
});

/** The word at the problem's column, or else its line. */
function rangeOf(doc: Text, { line: number, column }: Problem): { from: number; to: number } {
  const line = doc.line(Math.max(1, Math.min(number, doc.lines)));
  if (column === undefined) return { from: line.to - line.text.trimStart().length, to: line.to };
  const before = [...line.text].slice(0, column - 1).join("").length;
  const word = /^([\w.%$]+|.)?/u.exec(line.text.slice(before))?.[0] ?? "";
  return { from: line.from + before, to: line.from + before + word.length };
}

export class Editor {
  readonly #view: EditorView;
  /** Each file keeps its undo history and its cursor while another is open. */
  readonly #states = new Map<string, EditorState>();
  #open = "";
  #problems: Problem[] = [];

  constructor(
    parent: Element,
    private readonly tabs: Element,
    private readonly onEdit: (file: TextFile) => void,
    private readonly onOpen: (path: string) => void,
  ) {
    this.#view = new EditorView({ parent });
  }

  /** Starts afresh with these files. */
  load(files: TextFile[], open: string): void {
    this.#states.clear();
    this.#problems = [];
    for (const file of files) this.#states.set(file.path, this.#newState(file));
    this.tabs.replaceChildren(
      ...[...this.#states.keys()].map((path) => {
        const tab = actionButton(path.slice(path.lastIndexOf("/") + 1), () => this.#switchTo(path));
        tab.title = path;
        return tab;
      }),
    );
    this.#show(this.#states.has(open) ? open : files[0].path);
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  get file(): TextFile {
    return { path: this.#open, text: this.#view.state.doc.toString() };
  }

  mark(problems: Problem[]): void {
    this.#problems = problems;
    const { state } = this.#view;
    const diagnostics = problems
      .filter(({ path }) => path === this.#open)
      .map((problem): Diagnostic => ({ ...rangeOf(state.doc, problem), message: problem.message, severity: problem.isError ? "error" : "warning" }));
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }

  goTo(problem: Problem): void {
    this.#switchTo(problem.path);
    const { from } = rangeOf(this.#view.state.doc, problem);
    this.#view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    this.#view.focus();
  }

  #switchTo(path: string): void {
    this.#states.set(this.#open, this.#view.state);
    this.#show(path);
    this.onOpen(path);
  }

  #show(path: string): void {
    this.#open = path;
    this.#view.setState(this.#states.get(path) ?? this.#view.state);
    for (const tab of this.tabs.querySelectorAll("button")) tab.setAttribute("aria-pressed", String(tab.title === path));
    this.mark(this.#problems);
  }

  #newState({ path, text }: TextFile): EditorState {
    return EditorState.create({
      doc: text,
      extensions: [
        [lineNumbers(), highlightActiveLineGutter(), lintGutter(), history(), bracketMatching(), indentUnit.of("    ")],
        // The page runs the command on Ctrl+Enter.
        keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, ...searchKeymap, ...lintKeymap]),
        [syntaxOf(path), theme, EditorView.lineWrapping, EditorView.contentAttributes.of({ "aria-label": path })],
        EditorView.updateListener.of(({ docChanged }) => docChanged && this.onEdit(this.file)),
      ],
    });
  }
}
