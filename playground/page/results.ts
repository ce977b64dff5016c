// The right half of the kernel's page: what the command gave, and what the slider's run of one point gave.
import { strFromU8 } from "fflate";
import { actionButton, element } from "../../tools/gpusim/report/page/dom.js";
import { Overview } from "../../tools/gpusim/report/page/overview.js";
import { PointViews } from "../../tools/gpusim/report/page/point_views.js";
import type { Report } from "../../tools/gpusim/report/page/types.js";
import { commandOf, optionOf } from "./command.js";
import { byId, part, saveFile, say } from "./controls.js";
import type { Result } from "./simulate.js";
import type { TextFile } from "./state.js";

const NOT_PTXAS = "These are the built-in allocator's registers and times. For advice on real code, run gpusim with ptxas.";

/** The point that the user chose if the report has it, and else the advised one. */
export function shownPoint(report: Report | undefined, chosen: number | null): number {
  if (!report) return 0;
  return chosen !== null && report.points[chosen]?.name !== undefined ? chosen : (report.recommended ?? report.best);
}

export class Results {
  readonly #overview: Overview;
  readonly #views = new PointViews(part("views"));
  #hadViews = true;

  constructor(onChoose: (point: number) => void, private readonly onOpen: (file: TextFile) => void) {
    this.#overview = new Overview(part("overview"), onChoose);
  }

  clear(): void {
    for (const id of ["overview", "link-chart", "views", "report", "notes", "provenance"]) part(id).hidden = true;
    part("results").scrollTop = 0;
  }

  /** What is shown stays, dimmed, while it is out of date, so that the page does not jump with each key. */
  setStale(isStale: boolean): void {
    part("results").classList.toggle("stale", isStale);
  }

  show(whole: Result, point: number, atBudget: Result | undefined): void {
    const shown = atBudget ?? whole;
    part("overview").hidden = !whole.report?.chart;
    if (whole.report) this.#overview.show(whole.report, point);
    part("link-chart").hidden = !whole.chart;
    if (whole.chart) byId("link-chart", HTMLImageElement).src = `data:image/svg+xml,${encodeURIComponent(whole.chart)}`;
    part("views").hidden = !shown.report;
    if (shown.report) this.#views.show(shown.report, atBudget ? 0 : point);

    const { caveat, compiler, provenance } = shown.report ?? {};
    const isPtx = shown.report && shown.words.some((word) => /\.(ptx|ya?ml)$/i.test(word) && word !== optionOf(shown.words, "arch"));
    const notes = [caveat || (isPtx && NOT_PTXAS), shown.status === 0 && shown.log.replace(/^gpusim: /gm, "")];
    say(part("notes"), notes.filter(Boolean).join("\n").trim());
    say(part("provenance"), shown.report ? `Compiler: ${compiler}. ${provenance}` : "");
    this.#showText(shown);
  }

  /** A sweep's chart would hide what the slider moves. */
  revealViews(): void {
    if (part("views").getBoundingClientRect().top > innerHeight / 2) part("views").scrollIntoView();
  }

  #showText({ words, out, written, report }: Result): void {
    const details = byId("report", HTMLDetailsElement);
    details.hidden = false;
    // Text that is all there is, that --explain asked for, or that has the table of roles, is not left folded away.
    const hasViews = report !== undefined && !/^Role +/m.test(out) && !words.some((word) => /^--(explain|timeline)/.test(word));
    if (hasViews !== this.#hadViews) details.open = !hasViews;
    details.classList.toggle("first", !hasViews);
    this.#hadViews = hasViews;
    part("printed").replaceChildren(element("b", "", `$ ${commandOf(words)}\n`), out);
    part("written").replaceChildren(...written.flatMap(({ path, bytes }) => [
      actionButton(`Save ${path}`, () => saveFile(path, bytes)),
      ...(/\.(isa|ya?ml)$/i.test(path) ? [actionButton(`Open ${path}`, () => this.onOpen({ path, text: strFromU8(bytes) }))] : []),
    ]));
  }
}
