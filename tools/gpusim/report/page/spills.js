// Where values go when they leave their registers, and how much of the executed code that takes.
/** @import { Point } from "./types.js" */
import { Figure } from "./figure.js";
import { counted, grouped, percent } from "./numbers.js";

// A full bar is this share of the executed instructions, unless one is longer; a fixed scale lets budgets be compared.
const FULL_SPILL_BAR = 0.5;

/** @param {Point} point @param {number} width */
export function drawSpills(point, width) {
  const { memory, registers, recomputed } = point.spill_code;
  // A vendor's compiler does not say what it recomputed, and marks only some of its moves.
  const absent = point.compiler.name === "built-in" ? "none" : "none known";
  const rows = [
    { name: "To memory", code: memory, ink: "spill", amount: `${grouped(point.spilled_bytes)} B a thread` },
    { name: `To ${point.spill_registers}`, code: registers, ink: "agprs", amount: counted(registers.values, "value") },
    { name: "Recomputed", code: recomputed, ink: "other", amount: counted(recomputed.values, "value") },
  ].map(({ name, code, ink, amount }) => {
    const size = code.instructions
      ? `${amount}, ${counted(code.instructions, "instruction")}`
      : code === memory
        ? "none"
        : absent;
    return { code, ink, words: `${name}: ${size}` };
  });
  const figure = new Figure(width, 102, rows.map((row) => row.words).join(". "));
  const full = Math.max(FULL_SPILL_BAR, ...rows.map((row) => row.code.executed_share));
  const track = width - 38;
  rows.forEach(({ words, code, ink }, row) => {
    const y = 34 * row;
    figure.text(0, y + 12, words, "start", code.instructions ? "ink" : "faint");
    figure.box(0, y + 17, track, 11, "page");
    figure.box(0, y + 17, (track * code.executed_share) / full, 11, ink);
    if (code.instructions) figure.text(width, y + 27, percent(code.executed_share), "end");
  });
  return figure;
}
