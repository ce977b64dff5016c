// The kernel's page: the menu, the lesson, the editor and the controls, each of which changes the bench.
import { BenchRuns } from "./bench_runs.js";
import { catalogue, type Exhibit, findExhibit, freshBench, isEdited } from "./catalogue.js";
import { commandOf, optionOf, sweepOfBudgets, withOption, type Words, wordsOf } from "./command.js";
import { byId, part, readText, saveFile, say } from "./controls.js";
import { Editor } from "./editor.js";
import { showGpu } from "./gpu_menu.js";
import { MOST_STATE_BYTES } from "./link.js";
import type { Runner } from "./runner.js";
import { draftOf, type SavedState } from "./saved_state.js";
import { type Bench, MOST_FILES, type TextFile } from "./state.js";

const TYPING_PAUSE_MS = 600;

export class BenchPage {
  #bench!: Bench;
  readonly #menu = byId("exhibit", HTMLSelectElement);
  readonly #command = byId("command", HTMLTextAreaElement);
  readonly #gpu = byId("gpu", HTMLSelectElement);
  readonly #runs: BenchRuns;
  readonly #editor = new Editor(
    part("editor"),
    part("files"),
    (edited) => this.#runs.start(this.#change({ files: this.#bench.files.map((file) => (file.path === edited.path ? edited : file)) }), TYPING_PAUSE_MS),
    (open) => this.#change({ open }),
  );

  constructor(private readonly saved: SavedState, runner: Runner) {
    this.#runs = new BenchRuns(runner, this.#editor, (point) => this.#runs.start(this.#change({ point, budget: null })), (file) => this.#add([file]));
    this.#setUpMenu();
    this.#setUpControls();
    this.#setUpFiles();
  }

  show(bench: Bench): void {
    this.#bench = bench;
    const exhibit = findExhibit(bench.exhibit);
    this.#menu.value = bench.exhibit;
    part("lesson").hidden = !exhibit?.html;
    part("lesson-title").textContent = exhibit?.title ?? "";
    // The only markup that is set here is the manual's. A link names a lesson, and cannot carry one.
    part("lesson-text").innerHTML = exhibit?.html ?? "";
    part("previous").setAttribute("aria-disabled", String(!this.#neighbour(-1)));
    part("next").setAttribute("aria-disabled", String(!this.#neighbour(1)));
    this.#editor.load(bench.files, bench.open);
    this.#showCommand();
    this.#runs.clear();
    this.#runs.start(bench);
  }

  #change(changes: Partial<Bench>): Bench {
    this.#bench = { ...this.#bench, ...changes };
    this.saved.update({ bench: this.#bench });
    this.#showCommand();
    return this.#bench;
  }

  #showCommand(): void {
    if (this.#command.value !== this.#bench.command) this.#command.value = this.#bench.command;
    showGpu(this.#gpu, optionOf(this.#words() ?? [], "arch") ?? "");
    part("own-command").hidden = this.#bench.command === findExhibit(this.#bench.exhibit)?.command;
    part("restore").hidden = !isEdited(this.#bench);
  }

  /** Undefined while a quote is open. */
  #words(): Words | undefined {
    try {
      return wordsOf(this.#bench.command);
    } catch {
      return undefined;
    }
  }

  #neighbour(step: number): Exhibit | undefined {
    const lessons = catalogue.exhibits.filter(({ html }) => html);
    return lessons[lessons.findIndex(({ id }) => id === this.#bench.exhibit) + step];
  }

  #stepTo(bench: Bench): void {
    this.saved.step({ bench });
    this.show(bench);
  }

  #runCommand(command: string): void {
    this.#bench = { ...this.#bench, command, point: null, budget: null };
    this.saved.step({ bench: this.#bench });
    this.#showCommand();
    this.#runs.start(this.#bench);
  }

  #setUpMenu(): void {
    for (const label of new Set(catalogue.exhibits.map(({ group }) => group))) {
      const options = catalogue.exhibits.filter(({ group }) => group === label).map(({ title, id }) => new Option(title, id));
      this.#menu.appendChild(Object.assign(document.createElement("optgroup"), { label })).append(...options);
    }
    const open = (exhibit?: Exhibit) => exhibit && this.#stepTo(draftOf(exhibit));
    this.#menu.onchange = () => open(findExhibit(this.#menu.value));
    part("previous").onclick = () => open(this.#neighbour(-1));
    part("next").onclick = () => open(this.#neighbour(1));
    part("restore").onclick = () => {
      const exhibit = findExhibit(this.#bench.exhibit);
      if (exhibit) this.#stepTo(freshBench(exhibit));
      part("save-file").focus();
    };
  }

  #setUpControls(): void {
    const run = () => this.#runs.start(this.#bench);
    part("run").onclick = run;
    part("stop").onclick = () => this.#runs.stop();
    part("kernel").addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.target === this.#command)) return;
      event.preventDefault();
      run();
    });
    this.#command.oninput = () => {
      this.#change({ command: this.#command.value, point: null, budget: null });
      this.#runs.awaitCommand();
    };
    this.#gpu.onchange = () => {
      const words = this.#words();
      if (words) this.#change({ command: commandOf(withOption(words, "arch", this.#gpu.value)), point: null, budget: null });
      run();
    };
    const slider = byId("budget", HTMLInputElement);
    slider.oninput = () => this.#runs.slide(this.#change({ budget: slider.valueAsNumber }));
    part("unset-budget").onclick = () => this.#runs.start(this.#change({ budget: null }));
    part("sweep").onclick = () => {
      const words = this.#words();
      this.#runCommand(words ? commandOf(sweepOfBudgets(words, this.#runs.settings)) : this.#bench.command);
    };
    part("lesson-text").onclick = ({ target }) => {
      if (target instanceof HTMLButtonElement) this.#runCommand(target.textContent ?? "");
    };
    part("own-command").onclick = () => {
      this.#runCommand(findExhibit(this.#bench.exhibit)?.command ?? "");
      part("run").focus();
    };
  }

  #setUpFiles(): void {
    const chooser = byId("chooser", HTMLInputElement);
    part("save-file").onclick = () => saveFile(this.#editor.file.path, this.#editor.file.text);
    part("open-files").onclick = () => chooser.click();
    chooser.onchange = async () => {
      const chosen = [...(chooser.files ?? [])];
      chooser.value = "";
      try {
        if (chosen.length > 0) this.#add(await Promise.all(chosen.map(readSource)));
      } catch (error) {
        say(part("problem"), (error as Error).message);
      }
    };
  }

  // A launch file, or else the kernels, become the command's input. A file with the name of an open one replaces it.
  #add(added: TextFile[]): void {
    const named = (pattern: RegExp) => added.filter(({ path }) => pattern.test(path));
    const launches = named(/\.ya?ml$/i).filter(({ text }) => /^\s*"?program"?\s*:/m.test(text));
    const inputs = (launches.length > 0 ? launches.slice(0, 1) : named(/\.(isa|ptx)$/i)).map(({ path }) => path);
    const kept = this.#bench.files.filter(({ path }) => !added.some((file) => file.path === path));
    if (kept.length + added.length > MOST_FILES) throw new Error(`The playground holds up to ${MOST_FILES} files.`);
    const isAllKnown = kept.length + added.length === this.#bench.files.length;
    // A lesson's GPU was chosen for its own kernel.
    const arch = (!findExhibit(this.#bench.exhibit)?.html && optionOf(this.#words() ?? [], "arch")) || "h100";
    const command = inputs.length === 0 || isAllKnown ? this.#bench.command : commandOf(["run", "--arch", arch, ...inputs]);
    this.#stepTo({ ...this.#bench, files: [...kept, ...added], open: added[0].path, command, point: null, budget: null });
  }
}

async function readSource(file: File): Promise<TextFile> {
  if (file.size > MOST_STATE_BYTES) throw new Error(`${file.name} is over the playground's limit of ${MOST_STATE_BYTES / 1e6} MB.`);
  if (/\.(cu|hip|cpp)$/i.test(file.name)) throw new Error(`The playground cannot compile ${file.name}. Open the PTX that "nvcc -ptx" makes of it.`);
  const text = await readText(file);
  if (text.includes("\0")) throw new Error(`${file.name} is binary, or UTF-16 without a byte-order mark; the playground takes text.`);
  return { path: file.name, text };
}
