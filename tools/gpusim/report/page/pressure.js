// Live registers, spill code and time along the listing.
/** @import { Machine, Point } from "./types.js" */
import { Figure, layOutLegend, phaseKeys } from "./figure.js";
import { most, runsOf, sum } from "./numbers.js";

/**
 * @param {Machine} machine @param {Point} point @param {number} width
 * @param {(row: number) => void} onPick told the row of the listing that was clicked
 */
export function drawPressure(machine, point, width, onPick) {
  const rows = point.listing;
  const keys = phaseKeys(machine.phases);
  const [left, top, floor, timeFloor] = [44, 18, 96, 166];
  const slices = runsOf(rows, (width - left) / 2);
  const step = (width - left) / slices.length;
  const live = slices.map((slice) => most(slice.map((row) => row.live)));
  const peak = most(live);
  const allocated = `${point.used_vgprs} ${machine.vgprs} allocated`;
  const figure = new Figure(
    width,
    timeFloor + 4 + layOutLegend(keys, width).height,
    `At most ${peak} live, of ${allocated}`,
  );
  figure.legend(keys);

  const scale = (floor - top) / Math.max(1, point.used_vgprs, peak);
  figure.boxes(
    live.map((count, column) => [left + column * step, floor - count * scale, step, count * scale]),
    "waves",
  );
  const limit = floor - point.used_vgprs * scale;
  figure.box(left, limit - 1, width - left, 1, "ink");
  const peakX = left + (live.indexOf(peak) + 0.5) * step;
  figure.add("path", "ink", { d: `M${peakX} ${floor - peak * scale}l-5 -9h10z` });
  // One label holds both numbers, on the side of the marker that has more room.
  const hasRoomRight = peakX < width / 2;
  const words = width < 480 ? `peak ${peak} of ${point.used_vgprs}` : `peak ${peak} of ${allocated}`;
  figure.text(peakX + (hasRoomRight ? 9 : -9), top - 6, words, hasRoomRight ? "start" : "end");

  figure.text(left - 6, (top + floor) / 2 + 4, "live", "end");
  for (const [kind, ink, y] of /** @type {const} */ ([
    ["spills", "spill", floor + 4],
    ["moves", "agprs", floor + 18],
  ])) {
    figure.text(left - 6, y + 9, kind, "end");
    figure.box(left, y, width - left, 10, "page");
    figure.boxes(
      slices.map((slice, column) => [left + column * step, y, step, slice.some((row) => row[kind]) ? 10 : 0]),
      ink,
    );
  }

  const cycles = slices.map((slice) => machine.phases.map((_, phase) => sum(slice.map((row) => row.cycles[phase]))));
  const perCycle = 38 / Math.max(1, most(cycles.map(sum)));
  figure.text(left - 6, timeFloor - 12, "time", "end");
  machine.phases.forEach((_, phase) => {
    const above = (/** @type {number[]} */ parts) => timeFloor - sum(parts.slice(0, phase + 1)) * perCycle;
    figure.boxes(
      cycles.map((parts, column) => [left + column * step, above(parts), step, parts[phase] * perCycle]),
      `phase${phase}`,
    );
  });

  figure.svg.addEventListener("click", (event) => {
    const frame = figure.svg.getBoundingClientRect();
    const along = (((event.clientX - frame.left) * width) / frame.width - left) / (width - left);
    onPick(Math.max(0, Math.min(rows.length - 1, Math.floor(along * rows.length))));
  });
  return figure;
}
