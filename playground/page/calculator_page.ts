// The occupancy calculator: `gpusim occupancy` on the form's counts, or on a pasted compiler log.
import { element } from "../../tools/gpusim/report/page/dom.js";
import { staircaseFigure } from "../../tools/gpusim/report/page/staircase.js";
import type { Staircase } from "../../tools/gpusim/report/page/types.js";
import { commandOf, type Words } from "./command.js";
import { byId, part, say } from "./controls.js";
import { showGpu } from "./gpu_menu.js";
import type { Runner } from "./runner.js";
import type { SavedState } from "./saved_state.js";
import type { CalculatorFields } from "./state.js";

interface OccupancyRecord {
  kernel?: string;
  target?: string;
  staircase?: Staircase;
  kernels?: OccupancyRecord[];
}

const LOG_FILE = "compiler.log";
const MOST_STAIRCASES = 24;
const REGISTER_FIELDS = ["vgprs", "agprs", "sgprs"] as const;

function occupancyCommand(fields: CalculatorFields): Words {
  const hasLog = fields.log.trim() !== "";
  const names = ["arch", "block", "shared_bytes", ...(hasLog ? [] : REGISTER_FIELDS)] as const;
  const options = names.filter((name) => fields[name].trim() !== "").flatMap((name) => [`--${name.replace("_", "-")}`, fields[name].trim()]);
  return ["occupancy", ...options, ...(hasLog ? [LOG_FILE] : [])];
}

export class CalculatorPage {
  #fields!: CalculatorFields;
  readonly #form = byId("counts", HTMLFormElement);

  constructor(saved: SavedState, private readonly runner: Runner) {
    this.#form.onsubmit = (event) => event.preventDefault();
    this.#form.oninput = ({ target }) => {
      const { name, value } = target as HTMLInputElement;
      this.#fields = { ...this.#fields, [name]: value };
      saved.update({ calculator: this.#fields });
      void this.calculate();
    };
  }

  show(fields: CalculatorFields): void {
    this.#fields = fields;
    for (const [name, value] of Object.entries(fields)) this.#field(name).value = value;
    showGpu(byId("calculator-gpu", HTMLSelectElement), fields.arch);
  }

  #field(name: string): HTMLInputElement {
    return this.#form.elements.namedItem(name) as HTMLInputElement;
  }

  async calculate(): Promise<void> {
    const words = occupancyCommand(this.#fields);
    for (const name of REGISTER_FIELDS) this.#field(name).disabled = words.includes(LOG_FILE);
    part("occupancy").setAttribute("aria-busy", "true");
    const outcome = await this.runner.run({ words, files: [{ path: LOG_FILE, text: this.#fields.log }] });
    if (!outcome) return;
    part("occupancy").setAttribute("aria-busy", "false");
    say(part("occupancy-log"), outcome.log.replace(/^gpusim: /gm, "").trimEnd());
    part("occupancy-log").classList.toggle("failure", outcome.status !== 0);
    part("occupancy-text").replaceChildren(element("b", "", `$ ${commandOf(words)}\n`), outcome.out);

    const record: OccupancyRecord = JSON.parse(outcome.record || "{}");
    const kernels = record.kernels ?? [record];
    part("staircases").replaceChildren();
    for (const { kernel = "The occupancy staircase", target, staircase } of kernels.slice(0, MOST_STAIRCASES)) {
      if (!staircase) continue;
      const figure = element("div", "");
      part("staircases").append(element("div", "card", element("h2", "", target ? `${kernel} (${target})` : kernel), figure));
      staircaseFigure(figure, staircase);
    }
    if (kernels.length > MOST_STAIRCASES) part("staircases").append(element("p", "note", `The first ${MOST_STAIRCASES} kernels are drawn.`));
  }
}
