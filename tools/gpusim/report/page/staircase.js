// The occupancy staircase: the waves that each number of registers allows, with one kernel marked.
/** @import { Staircase } from "./types.js" */
import { drawToFit, Figure, textWidth } from "./figure.js";
import { meanWaves } from "./numbers.js";

/**
 * Numbers along an axis, the first before the rest, leaving out any that would touch another.
 * @param {number[]} values @param {(value: number) => number} place @param {number} gap
 */
function spacedTicks(values, place, gap) {
  /** @type {number[]} */
  const kept = [];
  for (const value of values) {
    if (kept.every((other) => Math.abs(place(other) - place(value)) >= gap)) kept.push(value);
  }
  return kept;
}

/** @param {Staircase} staircase @param {number} width */
function drawStaircase(
  { steps, wave, sm, vgprs, wave_slots: slots, registers, waves, achieved_waves: achieved },
  width,
) {
  const possible = `${waves} possible`;
  const ran = achieved === undefined ? "" : `${meanWaves(achieved)} achieved`;
  const description = `${wave}s per ${sm} against ${vgprs}: at ${registers}, ${possible}${ran && `, ${ran}`}`;
  const figure = new Figure(width, width < 420 ? 132 : 180, description);
  const [left, right, top, floor] = [24, width - 12, 24, figure.height - 31];
  const widest = Math.max(registers, steps.at(-1)?.registers ?? 1);
  const x = (/** @type {number} */ count) => left + ((right - left) * count) / widest;
  const y = (/** @type {number} */ count) => floor - ((floor - top) * count) / slots;

  const treads = steps.map((step) => `V${y(step.waves)}H${x(step.registers)}`).join("");
  figure.add("path", "waves", { d: `M${left} ${floor}${treads}V${floor}z`, "fill-opacity": 0.14 });
  figure.line(`M${left} ${top}V${floor}H${right}`, "rule", 1);
  figure.line(`M${left} ${y(steps[0]?.waves ?? 0)}${treads}`, "waves", 2);
  for (const tick of spacedTicks([waves, slots, 0], y, 12)) {
    figure.text(left - 5, y(tick) + 4, String(tick), "end", tick === waves ? "ink" : "faint");
  }
  for (const tick of spacedTicks([registers, ...steps.map((step) => step.registers).reverse()], x, 26)) {
    figure.text(x(tick), floor + 15, String(tick), "middle", tick === registers ? "ink" : "faint");
  }
  figure.text(0, 11, `${wave}s per ${sm}`, "start", "faint");
  figure.text((left + right) / 2, floor + 28, `${vgprs} a thread`, "middle", "faint");

  /** @param {number} cx @param {number} cy */
  const ring = (cx, cy) => {
    figure.add("circle", "paper", { cx, cy, r: 5, "stroke-width": 2 }).style.stroke = "var(--ink)";
  };
  /** @param {number} cx @param {number} cy */
  const dot = (cx, cy) => figure.add("circle", "best", { cx, cy, r: 3.5 });
  figure.line(`M${x(registers)} ${floor}V${y(waves)}H${left}`, "faint", 1).setAttribute("stroke-dasharray", "2 3");
  ring(x(registers), y(waves));
  let keyEnd = width;
  if (achieved !== undefined) {
    dot(x(registers), y(achieved));
    figure.text(keyEnd, 11, ran, "end");
    dot(keyEnd - textWidth(ran) - 7, 7);
    keyEnd -= textWidth(ran) + 18;
  }
  figure.text(keyEnd, 11, possible, "end");
  ring(keyEnd - textWidth(possible) - 9, 7);
  return figure;
}

/**
 * Draws the staircase in `root`, in place of what it held, and again whenever its width changes.
 * @param {Element} root @param {Staircase} staircase
 */
export function staircaseFigure(root, staircase) {
  drawToFit(root, (width) => drawStaircase(staircase, width));
}
