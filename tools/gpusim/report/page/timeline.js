// The waves of one SIMD over time, under a row that shows when any of them issues.
/** @import { Machine, Timeline } from "./types.js" */
/** @import { Box } from "./figure.js" */
import { Figure, layOutLegend, phaseKeys, textWidth } from "./figure.js";
import { grouped, percent, runsOf, sum } from "./numbers.js";

/** The share of each bin in which a wave issued. @param {Timeline} timeline */
const busyShares = (timeline) => timeline.issuing.map((cycles) => Math.min(1, cycles / timeline.bin_cycles));

/** @param {Machine} machine @param {Timeline} timeline */
export function timelineNote(machine, timeline) {
  const busy = busyShares(timeline);
  return (
    `The ${machine.wave}s of one ${machine.simd}, which is busy ${percent(sum(busy) / Math.max(1, busy.length))} of ` +
    "this time. A gap in the top row is latency that nothing hid."
  );
}

/** @param {Machine} machine @param {Timeline} timeline @param {number} width */
export function drawTimeline(machine, timeline, width) {
  const { from, bin_cycles: binCycles, rows } = timeline;
  const keys = phaseKeys(machine.phases);
  // The height does not depend on the number of waves, so that nothing moves when the budget does.
  const [top, floor] = [28, width < 800 ? 148 : 220];
  const figure = new Figure(width, floor + 18 + layOutLegend(keys, width).height, timelineNote(machine, timeline));
  figure.legend(keys);
  const left = textWidth(`${machine.wave} 00`) + 8;
  const busy = busyShares(timeline);
  const step = (width - left) / Math.max(1, busy.length);
  // Bins under a pixel wide are averaged, as the browser would otherwise drop some.
  const columns = runsOf([...busy.keys()], width - left).map((bins) => ({
    bins,
    x: left + bins[0] * step,
    span: bins.length * step,
  }));

  figure.text(left - 6, 15, "busy", "end");
  figure.box(left, 0, width - left, 22, "page");
  figure.boxes(
    columns.map(({ bins, x, span }) => {
      const height = (22 * sum(bins.map((bin) => busy[bin]))) / bins.length;
      return [x, 22 - height, span, height];
    }),
    "phase0",
  );

  const pitch = Math.min(48, (floor - top) / rows.length);
  const gap = pitch > 12 ? 3 : 1;
  const phases = machine.phases.length;
  const boxes = machine.phases.map(() => /** @type {Box[]} */ ([]));
  rows.forEach((digits, row) => {
    if (row % Math.ceil(12 / pitch) === 0)
      figure.text(left - 6, top + (row + 0.5) * pitch + 3, `${machine.wave} ${row}`, "end");
    for (const { bins, x, span } of columns) {
      let y = top + (row + 1) * pitch - gap;
      for (let phase = 0; phase < phases; ++phase) {
        let in35ths = 0;
        for (const bin of bins) in35ths += parseInt(digits[bin * phases + phase] ?? "0", 36);
        const height = ((pitch - gap) * in35ths) / (35 * bins.length);
        y -= height;
        if (height > 0) boxes[phase].push([x, y, span, height]);
      }
    }
  });
  boxes.forEach((list, phase) => figure.boxes(list, `phase${phase}`));

  const unused = top + rows.length * pitch;
  if (floor - unused > 20) {
    figure.box(left, unused, width - left, floor - unused - gap, "page");
    figure.text(
      (left + width) / 2,
      (unused + floor) / 2 + 2,
      `no more ${machine.wave}s on this ${machine.simd}`,
      "middle",
      "faint",
    );
  }

  const ticks = width < 480 ? 2 : 4;
  figure.text(left - 6, floor + 12, "cycle", "end", "faint");
  for (let tick = 0; tick <= ticks; ++tick) {
    const anchor = tick === 0 ? "start" : tick === ticks ? "end" : "middle";
    const cycle = from + (tick * busy.length * binCycles) / ticks;
    figure.text(left + (tick * (width - left)) / ticks, floor + 12, grouped(cycle), anchor, "faint");
  }
  return figure;
}
