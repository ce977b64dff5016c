// Every wave-cycle, by activity.
/** @import { Point } from "./types.js" */
import { Figure } from "./figure.js";
import { most, percent, sum } from "./numbers.js";

const ACTIVITY_ROWS = 6;

/** @param {Point} point @param {number} width */
export function drawCycles(point, width) {
  const notable = point.activities.filter((activity) => activity.share >= 0.005);
  const rows = notable.map(({ name, phase, share }) => ({ name, share, ink: `phase${phase}` }));
  if (rows.length > ACTIVITY_ROWS) {
    const rest = rows.splice(ACTIVITY_ROWS - 1);
    rows.push({ name: "the rest", share: sum(rest.map((row) => row.share)), ink: "other" });
  }
  const pitch = 17;
  const figure = new Figure(
    width,
    pitch * ACTIVITY_ROWS,
    rows.map((row) => `${row.name} ${percent(row.share)}`).join(", "),
  );
  const left = 150;
  rows.forEach(({ name, share, ink }, row) => {
    const length = ((width - left - 40) * share) / most(rows.map((row) => row.share));
    figure.text(left - 6, pitch * row + 12, name, "end");
    figure.box(left, pitch * row + 1, length, pitch - 3, ink);
    figure.text(left + length + 4, pitch * row + 12, percent(share));
  });
  return figure;
}
