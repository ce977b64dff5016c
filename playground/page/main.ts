// The playground's entry: starts the engine, and shows the state that the address carries.
import { setUpTheme } from "../../tools/gpusim/report/page/theme.js";
import { BenchPage } from "./bench_page.js";
import { CalculatorPage } from "./calculator_page.js";
import { part, say } from "./controls.js";
import { compileEngine, Runner } from "./runner.js";
import { SavedState } from "./saved_state.js";
import type { State } from "./state.js";

const PAGES = ["kernel", "calculator"] as const;

function showPage(shown: State["page"]): void {
  for (const page of PAGES) {
    part(page).hidden = page !== shown;
    part(`show-${page}`).setAttribute("aria-pressed", String(page === shown));
  }
  if (shown === "calculator") void calculator.calculate();
}

async function copyLink(): Promise<void> {
  const link = saved.link();
  if (link === undefined) return;
  try {
    await navigator.clipboard.writeText(link);
    part("copied").textContent = "Copied.";
  } catch {
    // Only a page from https or from a disk has the clipboard.
    part("copied").textContent = "Copy it from the address bar.";
  }
}

const engine = compileEngine(part("engine").textContent ?? "");
const saved = new SavedState(
  (state) => {
    calculator.show(state.calculator);
    showPage(state.page);
    bench.show(state.bench);
  },
  (message) => say(part("problem"), message),
);
const bench = new BenchPage(saved, new Runner(engine));
const calculator = new CalculatorPage(saved, new Runner(engine));

for (const page of PAGES) {
  part(`show-${page}`).onclick = () => {
    showPage(page);
    saved.update({ page });
  };
}
part("copy-link").onclick = copyLink;
part("copy-link").onblur = () => (part("copied").textContent = "");
setUpTheme(part("theme"));
saved.arrive();
