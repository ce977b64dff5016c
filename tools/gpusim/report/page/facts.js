// A point's headline figures.
/** @import { Point, Report } from "./types.js" */
import { element } from "./dom.js";
import { counted, grouped, meanWaves, percent, withMicroSign } from "./numbers.js";

/** @param {Report} report @param {Point} point */
function timeNote(report, point) {
  const best = report.points[report.best];
  const slowdown = best.error === undefined ? point.timing.cycles / best.timing.cycles : 1;
  const about = point.stopped ? "~" : "";
  const note =
    slowdown > 1 ? `${about}${slowdown.toFixed(2)}× the best time` : `${about}${grouped(point.timing.cycles)} cycles`;
  return point.likely ? `${note}; likely speed-up ${point.likely.replace("x", "×")}` : note;
}

/** @param {Report} report @param {Point} point */
export function factCards(report, point) {
  const { machine } = report;
  const { allocation, occupancy, timing } = point;
  const moved = point.spill_code.registers.values;
  const inRegisters = moved ? `; ${counted(moved, "value")} in ${point.spill_registers}` : "";
  return [
    [`${point.stopped ? "~" : ""}${withMicroSign(point.time)}`, timeNote(report, point)],
    [
      `${point.used_vgprs} ${machine.vgprs}`,
      `${allocation.agprs ? `and ${allocation.agprs} AGPRs; ` : ""}${point.budget}`,
    ],
    [
      `${meanWaves(timing.achieved_waves_per_sm)} of ${occupancy.waves_per_sm}`,
      `${machine.wave}s per ${machine.sm}: achieved, of possible`,
    ],
    [
      point.spilled_bytes ? `${grouped(point.spilled_bytes)} B spilled` : "No spills",
      `to memory${point.spilled_bytes ? ", per thread" : ""}${inRegisters}`,
    ],
    [`${grouped(timing.dram_gb_per_s)} GB/s`, `DRAM, ${percent(timing.dram_gb_per_s / machine.dram_gb_per_s)} of peak`],
  ].map(([figure, note]) => element("div", "card", element("b", "", figure), element("span", "note", note)));
}
