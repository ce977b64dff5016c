// Each SIMD's registers, as they are shared among waves.
/** @import { Machine, Point } from "./types.js" */
/** @import { LegendKey } from "./figure.js" */
import { Figure, textWidth } from "./figure.js";
import { counted, percent } from "./numbers.js";

/** What one wave is given beyond its VGPRs. @param {Machine} machine @param {Point} point */
function extraRegisters(machine, point) {
  const agprs = Math.max(0, point.allocation.agprs - (machine.has_split_agprs ? point.used_vgprs : 0));
  return { agprs, rounding: point.charged_vgprs - point.used_vgprs - agprs };
}

/** @param {Machine} machine @param {Point} point */
export function registerFileNote(machine, point) {
  const { rounding } = extraRegisters(machine, point);
  const free = 1 - (point.resident_waves * point.charged_vgprs) / (machine.simds * machine.registers);
  return (
    `${counted(point.resident_waves, machine.wave)} of ${point.charged_vgprs} ${machine.vgprs}` +
    `${rounding ? ` (${rounding} by rounding)` : ""} leave ${free > 0 ? percent(free) : "none"} of it free.` +
    (machine.has_split_agprs && point.allocation.agprs ? " AGPRs lie in a second file, carved up alike." : "")
  );
}

/** @param {Machine} machine @param {Point} point @param {number} width */
export function drawRegisterFile(machine, point, width) {
  const { agprs, rounding } = extraRegisters(machine, point);
  const figure = new Figure(width, width < 420 ? 132 : 180, registerFileNote(machine, point));
  /** @type {LegendKey[]} */
  const keys = [
    [`a ${machine.wave}`, "waves"],
    ["rounding", "waste"],
    ["free", "rule"],
  ];
  if (agprs) keys.splice(1, 0, ["AGPRs", "agprs"]);
  if (point.resident_waves < point.occupancy.waves_per_sm) keys.push(["room for one", "room"]);
  const top = 17;
  const pitch = (figure.legend(keys) - top) / machine.simds;
  const left = textWidth(`${machine.simd} ${machine.simds - 1}`) + 8;
  const scale = (width - left) / machine.registers;
  figure.text(left, 11, "0", "start", "faint");
  figure.text(width, 11, `${machine.registers} ${machine.vgprs} a lane`, "end", "faint");
  for (let simd = 0; simd < machine.simds; ++simd) {
    const [y, height] = [top + simd * pitch, pitch - 3];
    figure.text(left - 6, y + height / 2 + 4, `${machine.simd} ${simd}`, "end");
    figure.box(left, y, width - left, height, "rule");
    // Waves are dealt to the SIMDs in turn.
    for (let wave = simd, slot = 0; wave < point.occupancy.waves_per_sm; wave += machine.simds, ++slot) {
      const start = left + slot * point.charged_vgprs * scale;
      const end = start + point.charged_vgprs * scale;
      const used = point.used_vgprs * scale;
      if (wave < point.resident_waves) {
        figure.box(start, y, used, height, "waves").classList.add("resident");
        figure.box(start + used, y, agprs * scale, height, "agprs");
        figure.box(end - rounding * scale, y, rounding * scale, height, "waste");
        const count = String(point.used_vgprs);
        if (used > textWidth(count) + 5) figure.text(start + used / 2, y + height / 2 + 4, count, "middle", "paper");
      } else {
        figure.box(start, y, end - start, height, "room").classList.add("room");
      }
      const divider = Math.min(1, (end - start) / 10);
      figure.box(end - divider, y, divider, height, "paper");
    }
  }
  return figure;
}
