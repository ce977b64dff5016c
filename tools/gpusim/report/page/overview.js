// A sweep's advice, its chart, and the picker of the point that is shown.
/** @import { Report } from "./types.js" */
import { actionButton, centreIn, element } from "./dom.js";
import { withMicroSign } from "./numbers.js";
import { saveButton } from "./save_figure.js";

/** @param {Report} report */
function adviceNodes(report) {
  const trial = (report.trial ?? []).map(({ tool, text }) => ({ tool: `${tool}, to time against it`, text }));
  const lines = [...(report.paste ?? []), ...trial];
  return [
    element("h2", "verdict", withMicroSign(report.advice ?? "")),
    ...(report.why ?? []).map((sentence) => element("p", "", sentence)),
    element(
      "div",
      "paste",
      ...lines.flatMap(({ tool, text }) => [element("small", "", tool), element("code", "", text)]),
    ),
  ];
}

export class Overview {
  /** @type {Report | undefined} */
  #report;
  #index = 0;
  /** @type {{index: number, column: SVGElement, button: HTMLButtonElement}[]} In the chart's order. */
  #choices = [];
  #onChoose;
  #advice = element("div", "card advice");
  #chart = element("div", "chart");
  #picker = element("div", "picker");
  #cards;

  /** @param {Element} root @param {(index: number) => void} onChoose is expected to call show() */
  constructor(root, onChoose) {
    this.#onChoose = onChoose;
    const subject = () => `${this.#report?.title}, with ${this.#report?.points[this.#index].name} chosen`;
    const hint = element("p", "note", "Click the chart or a button under it to see that point.");
    const foot = element("div", "card-head", hint, saveButton(this.#chart, "Sweep", subject));
    this.#cards = element(
      "div",
      "overview",
      element("div", "", this.#advice, element("div", "card", this.#chart, foot)),
    );
    this.#chart.tabIndex = 0;
    this.#chart.setAttribute("role", "region");
    this.#chart.setAttribute("aria-label", "The chart");
    this.#chart.addEventListener("scroll", () => this.#pinRowNames());
    this.#picker.setAttribute("role", "radiogroup");
    this.#picker.setAttribute("aria-label", "The point that is shown");
    this.#picker.addEventListener("keydown", (event) => this.#step(event));
    this.#cards.hidden = this.#picker.hidden = true;
    root.replaceChildren(this.#cards, this.#picker);
    new ResizeObserver(() => this.#revealChosen()).observe(this.#chart);
  }

  /** Shows nothing for the report of a single run. @param {Report} report @param {number} index of the chosen point */
  show(report, index) {
    const hadFocus = this.#picker.contains(document.activeElement);
    if (report !== this.#report) this.#build(report);
    this.#index = index;
    for (const { index: own, column, button } of this.#choices) {
      column.classList.toggle("chosen", own === index);
      button.setAttribute("aria-checked", String(own === index));
      button.tabIndex = own === (this.#chosen() ?? this.#choices[0]).index ? 0 : -1;
    }
    if (hadFocus) this.#chosen()?.button.focus({ preventScroll: true });
    this.#revealChosen();
  }

  #chosen() {
    return this.#choices.find((choice) => choice.index === this.#index);
  }

  /** @param {Report} report */
  #build(report) {
    this.#report = report;
    this.#cards.hidden = this.#picker.hidden = !report.chart;
    this.#advice.replaceChildren(...adviceNodes(report));
    this.#chart.innerHTML = report.chart ?? "";
    this.#fitChart();
    const columns = /** @type {NodeListOf<SVGElement>} */ (this.#chart.querySelectorAll(".column"));
    this.#choices = [...columns].map((column) => {
      const index = Number(column.dataset.point);
      const { name = "", mark } = report.points[index];
      const button = actionButton(mark ? `${name} (${mark})` : name, () => this.#onChoose(index));
      button.setAttribute("role", "radio");
      column.addEventListener("click", () => this.#onChoose(index));
      return { index, column, button };
    });
    this.#picker.replaceChildren(...this.#choices.map((choice) => choice.button));
  }

  // The chart's own title and background are for its use as a file; the page and a saved copy have theirs.
  #fitChart() {
    const svg = this.#chart.querySelector("svg");
    if (!svg) return;
    const titleBand = 40;
    const { width, height } = svg.viewBox.baseVal;
    for (const mark of svg.querySelectorAll(":scope > .heading, :scope > .paper")) mark.remove();
    svg.setAttribute("viewBox", `0 ${titleBand} ${width} ${height - titleBand}`);
    svg.style.setProperty("--width", String(width));
  }

  /** Keeps the names of the chart's rows in sight while it scrolls, and returns their width in pixels. */
  #pinRowNames() {
    const names = /** @type {SVGGElement | null} */ (this.#chart.querySelector(".row-names"));
    if (!names?.ownerSVGElement || this.#chart.scrollWidth === 0) return 0;
    const unit = names.ownerSVGElement.getBoundingClientRect().width / names.ownerSVGElement.viewBox.baseVal.width;
    names.style.transform = `translateX(${this.#chart.scrollLeft / unit}px)`;
    return names.getBoundingClientRect().width;
  }

  #revealChosen() {
    const chosen = this.#chosen();
    if (!chosen) return;
    centreIn(this.#picker, chosen.button);
    // A search's points are rows as wide as its chart.
    if (chosen.column.getBoundingClientRect().width < this.#chart.clientWidth) {
      centreIn(this.#chart, chosen.column, this.#pinRowNames());
    }
    this.#pinRowNames();
  }

  /** The keys of a radio group. @param {KeyboardEvent} event */
  #step(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const at = this.#choices.findIndex((choice) => choice.button === event.target);
    const last = this.#choices.length - 1;
    const to = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: last }[
      event.key
    ];
    if (to === undefined) return;
    event.preventDefault();
    const next = this.#choices[to];
    if (!next) return;
    next.button.focus({ preventScroll: true });
    this.#onChoose(next.index);
  }
}
