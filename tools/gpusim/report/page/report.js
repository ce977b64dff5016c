// The report's own script: it fills the frame, and keeps the chosen point in the URL's fragment.
/** @import { Report } from "./types.js" */
import { Overview } from "./overview.js";
import { PointViews } from "./point_views.js";
import { setUpTheme } from "./theme.js";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Report} */
const pageReport = JSON.parse(byId("data").textContent ?? "");
const pageViews = new PointViews(byId("point"));
const pageOverview = new Overview(byId("overview"), (index) => {
  showPoint(index);
  history.replaceState(null, "", `#${new URLSearchParams({ point: pageReport.points[index].name ?? "" })}`);
});

// The fragment holds a name, not an index, so that it still means the same point after the sweep is run anew.
function pointInFragment() {
  const name = new URLSearchParams(location.hash.slice(1)).get("point");
  const index = pageReport.points.findIndex((point) => point.name === name);
  return index >= 0 ? index : (pageReport.recommended ?? pageReport.best);
}

/** @param {number} index */
function showPoint(index) {
  pageOverview.show(pageReport, index);
  pageViews.show(pageReport, index);
}

// A browser scales figures to the paper without telling the page, so they are drawn at the paper's width beforehand.
/** @param {boolean} isPrinting */
function layOutForPaper(isPrinting) {
  document.body.classList.toggle("printing", isPrinting);
  showPoint(pointInFragment());
}

document.title = byId("title").textContent = pageReport.title;
byId("caveat").textContent = pageReport.caveat;
byId("caveat").hidden = !pageReport.caveat;
byId("compiler").textContent = `Compiler: ${pageReport.compiler}`;
byId("provenance").textContent = `${pageReport.provenance} Made by gpusim ${pageReport.version}.`;
setUpTheme(byId("theme"));
addEventListener("hashchange", () => showPoint(pointInFragment()));
addEventListener("beforeprint", () => layOutForPaper(true));
addEventListener("afterprint", () => layOutForPaper(false));
showPoint(pointInFragment());
