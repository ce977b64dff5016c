// Runs the bench's command, and then its chosen point at the slider's budget, and says how that went.
import { hasKernel, type PointSettings, runAtBudget, type Words, wordsOf } from "./command.js";
import { byId, part, say } from "./controls.js";
import type { Editor } from "./editor.js";
import { problemsIn } from "./problems.js";
import { Results, shownPoint } from "./results.js";
import type { Runner } from "./runner.js";
import { type Result, simulate } from "./simulate.js";
import type { Bench, TextFile } from "./state.js";

// Each budget that the slider passes gets this long to finish, so that the views move while it is dragged.
const SLIDER_PATIENCE_MS = 300;
const FEWEST_REGISTERS = 8;

export class BenchRuns {
  readonly #results: Results;
  readonly #slider = byId("budget", HTMLInputElement);
  readonly #progress = byId("progress", HTMLProgressElement);
  #latest = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #running?: { since: number; next?: () => void };
  /** Of the point that is shown. */
  settings: PointSettings = {};

  constructor(
    private readonly runner: Runner,
    private readonly editor: Editor,
    onChoose: (point: number) => void,
    onOpen: (file: TextFile) => void,
  ) {
    this.#results = new Results(onChoose, onOpen);
  }

  clear(): void {
    this.settings = {};
    this.#results.clear();
    this.#showFailure("", []);
  }

  /** Runs it after `delay` milliseconds, unless a newer bench comes first. */
  start(bench: Bench, delay = 0): void {
    this.#cancel();
    this.#setBusy(true);
    this.#showSlider(bench.budget);
    const turn = this.#latest;
    this.#timer = setTimeout(() => void this.#run(bench, turn), delay);
  }

  slide(bench: Bench): void {
    const running = this.#running;
    if (!running) return this.start(bench);
    this.#showSlider(bench.budget);
    running.next = () => this.start(bench);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(running.next, running.since + SLIDER_PATIENCE_MS - performance.now());
  }

  /** The command is being typed, so what is shown is no longer its result. */
  awaitCommand(): void {
    this.stop();
    this.settings = {};
    this.#results.setStale(true);
    this.#slider.disabled = byId("sweep", HTMLButtonElement).disabled = false;
    part("status").textContent = "Enter runs it.";
  }

  stop(): void {
    if (part("results").getAttribute("aria-busy") !== "true") return;
    this.#cancel();
    this.#setBusy(false);
    this.#results.setStale(true);
    part("status").textContent = "Stopped.";
  }

  #cancel(): void {
    ++this.#latest;
    this.#running = undefined;
    clearTimeout(this.#timer);
    this.runner.stop();
  }

  async #run(bench: Bench, turn: number): Promise<void> {
    const running: { since: number; next?: () => void } = (this.#running = { since: performance.now() });
    const run = async (words: Words) => {
      const result = await simulate(this.runner, words, bench.files, (done) => (this.#progress.value = done));
      return turn === this.#latest ? result : undefined;
    };
    let words: Words;
    try {
      words = wordsOf(bench.command);
    } catch {
      return this.#finish("The command has a quote that is not closed, or ends in a backslash.", false, bench.files);
    }
    const whole = await run(words);
    if (!whole) return;
    const point = shownPoint(whole.report, bench.point);
    this.settings = whole.points[point] ?? {};
    const constants = Object.entries(this.settings.define ?? {}).map(([name, value]) => `${name}=${value}`);
    part("budget-of").textContent = constants.length > 0 ? ` for ${constants.join(", ")}` : "";
    this.#slider.disabled = byId("sweep", HTMLButtonElement).disabled = !hasKernel(words);
    const hasBudget = bench.budget !== null && hasKernel(words) && whole.status === 0;
    const atBudget = hasBudget ? await run(runAtBudget(words, this.settings, Number(bench.budget))) : undefined;
    if (turn !== this.#latest) return;

    const shown = atBudget ?? whole;
    const hasPrinted = shown.status === 0 || shown.out !== "";
    if (hasPrinted) this.#results.show(whole, point, atBudget);
    else if (atBudget && part("report").hidden) this.#results.show(whole, point, undefined);
    if (atBudget) this.#results.revealViews();
    this.#fitSlider(whole, point, running.next ? undefined : bench.budget);
    // A sweep goes on past a point that faults, but the fault is what an author needs to see.
    const fault = whole.report?.points.find(({ error }) => error?.startsWith("kernel fault"));
    if (shown.status === 0 && fault) this.#finish(`gpusim: ${fault.error}\nThat is at ${fault.name}.`, false, bench.files);
    else this.#finish(shown.log, shown.status === 0, bench.files);
    this.#results.setStale(!hasPrinted);
    if (shown.status === 0 && !fault) part("status").textContent = `Done in ${((performance.now() - running.since) / 1000).toFixed(2)} s.`;
    running.next?.();
  }

  #finish(log: string, isWell: boolean, files: TextFile[]): void {
    this.#running = undefined;
    this.#setBusy(false);
    this.#results.setStale(!isWell);
    part("status").textContent = isWell ? "" : "Failed.";
    this.#showFailure(isWell ? "" : log, files);
    this.editor.mark(problemsIn(log, files));
  }

  #showFailure(log: string, files: TextFile[]): void {
    part("failure").hidden = log === "";
    part("failure-text").textContent = log.replace(/^gpusim: /gm, "").trimEnd();
    const problem = problemsIn(log, files).find(({ isError }) => isError);
    say(part("go-to"), problem ? `Go to line ${problem.line}` : "");
    part("go-to").onclick = () => problem && this.editor.goTo(problem);
  }

  #setBusy(isBusy: boolean): void {
    part("results").setAttribute("aria-busy", String(isBusy));
    part("stop").setAttribute("aria-disabled", String(!isBusy));
    this.#progress.hidden = !isBusy;
    this.#progress.removeAttribute("value");
    if (isBusy) part("status").textContent = "Running…";
  }

  #showSlider(budget: number | null): void {
    part("unset-budget").setAttribute("aria-disabled", String(budget === null));
    if (budget === null) return;
    this.#slider.max = String(Math.max(budget, Number(this.#slider.max)));
    this.#slider.value = part("budget-shown").textContent = String(budget);
  }

  /** `budget` is undefined if the slider has moved on since. */
  #fitSlider({ report }: Result, index: number, budget: number | null | undefined): void {
    const point = report?.points[index];
    const ran = point?.error === undefined ? point : undefined;
    this.#slider.min = String(FEWEST_REGISTERS);
    this.#slider.max = String(Math.max(ran?.staircase.steps.at(-1)?.registers ?? 255, budget ?? 0));
    if (budget !== null) return;
    this.#slider.value = String(ran?.max_regs ?? this.#slider.max);
    part("budget-shown").textContent = ran ? this.#slider.value : "";
  }
}
