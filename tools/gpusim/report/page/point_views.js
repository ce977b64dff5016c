// Everything that is shown of one point.
/** @import { Point, Report } from "./types.js" */
import { CodeTable } from "./code_table.js";
import { drawCycles } from "./cycles.js";
import { element, ViewSwitch } from "./dom.js";
import { factCards } from "./facts.js";
import { drawToFit } from "./figure.js";
import { drawPressure } from "./pressure.js";
import { drawRegisterFile, registerFileNote } from "./register_file.js";
import { saveButton } from "./save_figure.js";
import { drawSpills } from "./spills.js";
import { staircaseFigure } from "./staircase.js";
import { drawTimeline, timelineNote } from "./timeline.js";

/** @typedef {"close_up" | "whole_run"} Stretch */

const STOPPED_NOTE =
  "Stopped once it had lost: figures are estimates, and the pictures show only the part that was timed.";

/** @param {Point} point */
function occupancyNote(point) {
  if (point.resident_waves < point.occupancy.waves_per_sm) {
    return `The grid brings only ${point.resident_waves}; the limit is set by ${point.limiters}.`;
  }
  return `Limited by ${point.limiters}.${point.next_step && ` ${point.next_step}.`}`;
}

/** A card with a heading, a figure and a note under it. */
class FigureCard {
  figure = element("div");
  note = element("p", "note");

  /** @param {string} name its class @param {string} heading @param {() => string} subject @param {Node[]} controls */
  constructor(name, heading, subject, ...controls) {
    const head = element(
      "div",
      "card-head",
      element("h2", "", heading),
      ...controls,
      saveButton(this.figure, heading, subject),
    );
    this.node = element("section", `card ${name}`, head, this.figure, this.note);
  }
}

export class PointViews {
  /** @type {{report: Report, point: Point} | undefined} */
  #shown;
  /** @type {Stretch} */
  #stretch = "close_up";
  /** @type {ViewSwitch<Stretch>} */
  #stretches = new ViewSwitch(
    "Stretch of time",
    [
      ["close_up", "Close up"],
      ["whole_run", "Whole run"],
    ],
    (stretch) => {
      this.#stretch = stretch;
      this.#showTimeline();
    },
  );
  #subject = () => [this.#shown?.report.title, this.#shown?.point.name].filter(Boolean).join(", ");

  #failure = element("pre", "card failure");
  #facts = element("div", "facts");
  #stopped = element("p", "note stopped", STOPPED_NOTE);
  #code = new CodeTable();
  #registers = new FigureCard("register-file", "The register file", this.#subject);
  #staircase = new FigureCard("staircase", "Occupancy", this.#subject);
  #spills = new FigureCard("spill-code", "Spills", this.#subject);
  #cycles = new FigureCard("cycles", "Where the cycles went", this.#subject);
  #timeline = new FigureCard("timeline", "Hiding latency", this.#subject, this.#stretches.node);
  #pressure = new FigureCard("pressure", "Live registers along the code", this.#subject, this.#code.switch.node);
  #cards = element("div", "cards");

  /** @param {Element} root */
  constructor(root) {
    this.#spills.note.textContent = "Bars: share of the instructions executed.";
    this.#pressure.note.replaceWith(this.#code.node);
    const cards = [this.#registers, this.#staircase, this.#spills, this.#cycles, this.#timeline, this.#pressure];
    this.#cards.append(this.#facts, this.#stopped, ...cards.map((card) => card.node));
    this.#failure.hidden = this.#cards.hidden = true;
    root.replaceChildren(element("div", "point-views", this.#failure, this.#cards));
  }

  /** @param {Report} report @param {number} index of the point */
  show(report, index) {
    const { machine } = report;
    const point = report.points[index];
    this.#failure.textContent = point.error ?? "";
    this.#failure.hidden = point.error === undefined;
    this.#cards.hidden = !this.#failure.hidden;
    if (point.error !== undefined) return;
    this.#shown = { report, point };

    this.#facts.replaceChildren(...factCards(report, point));
    this.#stopped.hidden = !point.stopped;
    this.#registers.note.textContent = registerFileNote(machine, point);
    this.#staircase.note.textContent = occupancyNote(point);
    this.#cycles.note.textContent = `Every cycle of every resident ${machine.wave}.`;
    drawToFit(this.#registers.figure, (width) => drawRegisterFile(machine, point, width));
    staircaseFigure(this.#staircase.figure, point.staircase);
    drawToFit(this.#spills.figure, (width) => drawSpills(point, width));
    drawToFit(this.#cycles.figure, (width) => drawCycles(point, width));
    this.#showTimeline();
    drawToFit(this.#pressure.figure, (width) =>
      drawPressure(machine, point, width, (row) => this.#code.showListingAt(row)),
    );
    this.#code.show(machine, point, report.title);
  }

  #showTimeline() {
    if (!this.#shown) return;
    const { machine } = this.#shown.report;
    const timeline = this.#shown.point[this.#stretch];
    this.#stretches.show(this.#stretch);
    this.#timeline.note.textContent = timelineNote(machine, timeline);
    drawToFit(this.#timeline.figure, (width) => drawTimeline(machine, timeline, width));
  }
}
