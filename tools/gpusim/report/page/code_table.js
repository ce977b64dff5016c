// The source or the allocated listing, each row with its live registers, spill code and time.
/** @import { CodeRow, Machine, Point } from "./types.js" */
import { actionButton, element, ViewSwitch } from "./dom.js";
import { LazyRows } from "./lazy_rows.js";
import { most, percent, sum } from "./numbers.js";

/** @typedef {"source" | "listing"} CodeView */

/** @param {CodeRow} row */
const hasPlace = (row) => row.at.includes(":");

/** Why the Source view lacks text, if it does. @param {Point} point */
function missingSourceNote(point) {
  if (!point.source.some(hasPlace))
    return "The code names no source lines. Compile it with -lineinfo or -g to see them.";
  if (point.missing_sources.length === 0) return "";
  return `No text for ${point.missing_sources.join(", ")}: not found from the folder that gpusim ran in.`;
}

/** @param {string} className @param {(Node | string)[]} children */
function codeCell(className, ...children) {
  const cell = element("span", className, ...children);
  cell.setAttribute("role", "cell");
  return cell;
}

/** A number beside a bar. @param {string} className @param {string} text @param {number} share @param {string} ink */
function meterCell(className, text, share, ink) {
  const cell = codeCell(`meter ${className}`, text);
  if (share > 0) cell.style.cssText = `--share:${(100 * share).toFixed(1)}%;--bar:var(--${ink})`;
  return cell;
}

function codeHead() {
  const head = element("div", "row head");
  head.setAttribute("role", "row");
  const columns = { at: "line", live: "live", spills: "spills", moves: "moves", time: "time", text: "code" };
  for (const [className, name] of Object.entries(columns)) {
    head.appendChild(element("span", className, name)).setAttribute("role", "columnheader");
  }
  return head;
}

export class CodeTable {
  /** @type {ViewSwitch<CodeView>} */
  switch = new ViewSwitch(
    "Code",
    [
      ["source", "Source"],
      ["listing", "Listing"],
    ],
    (view) => this.#choose(view),
  );
  #missing = element("p", "note missing");
  #rows = new LazyRows(codeHead());
  #scroller = this.#rows.scroller;
  node = element(
    "div",
    "",
    element(
      "p",
      "note code-key",
      element("span", "", "Go to "),
      actionButton("▼ most live registers", () => this.#rows.scrollToRow(this.#peakRow)),
      Object.assign(
        actionButton("shaded: most time", () => this.#rows.scrollToRow(this.#hottestRow)),
        { className: "hot" },
      ),
      element("span", "", " Spills (to memory) and moves (to other registers) count instructions."),
    ),
    this.#missing,
    this.#scroller,
  );

  /** @type {CodeView | undefined} The user's choice; until there is one, the source if it has text. */
  #chosenView;
  /** @type {{machine: Machine, point: Point, title: string} | undefined} */
  #shown;
  #peakRow = 0;
  #hottestRow = 0;
  // Where this class last scrolled to by itself. Anywhere else is the user's place, which a new point keeps.
  #ownScroll = 0;

  constructor() {
    this.#scroller.className = "code";
    this.#scroller.tabIndex = 0;
    this.#scroller.setAttribute("role", "region");
    this.#scroller.setAttribute("aria-label", "The code");
  }

  /** @param {Machine} machine @param {Point} point @param {string} title names the kernel */
  show(machine, point, title) {
    const keepsPlace = title === this.#shown?.title && Math.abs(this.#scroller.scrollTop - this.#ownScroll) > 1;
    this.#shown = { machine, point, title };
    this.#fill(keepsPlace);
  }

  /** @param {number} row */
  showListingAt(row) {
    this.#choose("listing");
    this.#rows.scrollToRow(row);
  }

  /** @param {CodeView} view */
  #choose(view) {
    this.#chosenView = view;
    this.#fill(false);
  }

  /** @param {boolean} keepsPlace */
  #fill(keepsPlace) {
    if (!this.#shown) return;
    const { machine, point } = this.#shown;
    const view = this.#chosenView ?? (point.source.some((row) => hasPlace(row) && row.text) ? "source" : "listing");
    this.switch.show(view);
    this.#missing.textContent = view === "source" ? missingSourceNote(point) : "";
    this.#missing.hidden = !this.#missing.textContent;
    const place = this.#scroller.scrollTop;
    this.#build(machine, point[view]);
    if (keepsPlace) {
      this.#rows.scrollTo(place);
    } else {
      this.#rows.scrollToRow(this.#hottestRow);
      this.#ownScroll = this.#scroller.scrollTop;
    }
  }

  /** @param {Machine} machine @param {CodeRow[]} rows */
  #build(machine, rows) {
    const times = rows.map((row) => sum(row.cycles));
    const [all, hottest, peak] = [Math.max(1, sum(times)), most(times), most(rows.map((row) => row.live))];
    this.#hottestRow = times.indexOf(hottest);
    this.#peakRow = rows.findIndex((row) => row.live === peak);
    const isOneFile = new Set(rows.filter(hasPlace).map((row) => row.at.replace(/:\d+$/, ""))).size <= 1;
    const places = rows.map((row) => (isOneFile ? row.at.replace(/.*:/, "") : row.at));

    this.#rows.show(rows.length, (index) => {
      const row = rows[index];
      const phase = row.cycles.indexOf(most(row.cycles));
      const share = times[index] / all;
      const line = element(
        "div",
        "row",
        codeCell("at", places[index]),
        meterCell("live", `${row.live}${row.live === peak ? "▼" : ""}`, row.live / peak, "waves"),
        codeCell("spills", row.spills ? String(row.spills) : ""),
        codeCell("moves", row.moves ? String(row.moves) : ""),
        meterCell("time", share >= 0.0005 ? percent(share) : "", times[index] / hottest, `phase${phase}`),
        codeCell("text", row.text),
      );
      line.setAttribute("role", "row");
      if (times[index] >= hottest / 2 && share > 0.01) line.classList.add("hot");
      if (row.live === peak) line.classList.add("peak");
      line.title = share > 0 ? `${row.at}: mostly ${machine.phases[phase]}` : row.at;
      return line;
    });

    const { style } = this.#rows.table;
    style.setProperty("--at", `${Math.max(5, most(places.map((place) => place.length)))}ch`);
    style.setProperty("--text", `${most(rows.map((row) => row.text.length))}ch`);
  }
}
