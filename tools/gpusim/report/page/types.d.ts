// The JSON in a page's <script id="data">, as html_report.cpp writes it. Only the fields that the views read are
// listed; a point also has every field of `run --format json`.

/** The GPU, and its vendor's words for a wave, an SM, a SIMD and vector registers. */
export interface Machine {
  wave: string;
  sm: string;
  simd: string;
  vgprs: string;
  /** The names of the phases, which every `phase` and `cycles` indexes. */
  phases: string[];
  /** Of one lane of one SIMD. */
  registers: number;
  simds: number;
  waves_per_simd: number;
  has_split_agprs: boolean;
  dram_gb_per_s: number;
}

/**
 * Waves per SM against vector registers, with the kernel's other resources unchanged.
 * `gpusim occupancy --format json` has it as `staircase`, or as `kernels[i].staircase` for a compiler's log.
 */
export interface Staircase {
  wave: string;
  sm: string;
  vgprs: string;
  /** By rising `registers`, which is the most that allows `waves`. Where no block fits, `waves` is 0. */
  steps: { registers: number; waves: number }[];
  wave_slots: number;
  /** The kernel's own registers, and the waves that are possible with them. */
  registers: number;
  waves: number;
  /** The mean over a run; absent without one. */
  achieved_waves?: number;
}

export interface Timeline {
  from: number;
  bin_cycles: number;
  /** A string for each wave slot, with a base-36 digit for each bin and phase: its share of the bin, in 35ths. */
  rows: string[];
  /** For each bin, the cycles in which any wave issued. */
  issuing: number[];
}

/** An instruction, or all the instructions of a source line. */
export interface CodeRow {
  /** "file:line", or "?" or "" if unknown. */
  at: string;
  text: string;
  live: number;
  /** Instructions that spill to memory or reload from it. */
  spills: number;
  /** Instructions that move a spilled value between registers, as to and from an AGPR. */
  moves: number;
  /** Wave-cycles by phase. */
  cycles: number[];
}

/** The values that leave their registers in one way, and the code that this takes. */
export interface SpillCode {
  values: number;
  instructions: number;
  /** Of all the instructions that waves executed. */
  executed_share: number;
}

export interface PointLabel {
  /** Absent from the one point of a `run`, as are the rest. */
  name?: string;
  /** "best", "tie", "failed", "stopped", "advised", "unsure" or "", as in the sweep's table. */
  mark?: string;
  stopped?: boolean;
  /** The likely range of its speed-up, such as "1.02-1.09x", or "". */
  likely?: string;
}

/** A build that ran. */
export interface Point extends PointLabel {
  error?: undefined;
  compiler: { name: string };
  max_regs: number;
  /** Such as "budget 64" or "no budget given". */
  budget: string;
  allocation: { vgprs: number; agprs: number; sgprs: number };
  occupancy: { waves_per_sm: number; waves_per_simd: number; blocks_per_sm: number };
  timing: { cycles: number; time_us: number; dram_gb_per_s: number; achieved_waves_per_sm: number };
  time: string;
  used_vgprs: number;
  charged_vgprs: number;
  /** The most waves that the grid puts on one SM, which a small grid keeps under `occupancy.waves_per_sm`. */
  resident_waves: number;
  /** In memory, per thread. */
  spilled_bytes: number;
  spill_code: { memory: SpillCode; registers: SpillCode; recomputed: SpillCode };
  /** Where `spill_code.registers` go, such as "AGPRs". */
  spill_registers: string;
  limiters: string;
  next_step: string;
  staircase: Staircase;
  activities: { name: string; phase: number; share: number }[];
  whole_run: Timeline;
  close_up: Timeline;
  listing: CodeRow[];
  source: CodeRow[];
  /** The source files that could not be read. */
  missing_sources: string[];
}

/** A build that could not be compiled or launched. */
export interface FailedPoint extends PointLabel {
  error: string;
}

export interface PasteLine {
  tool: string;
  text: string;
}

export interface Report {
  version: string;
  title: string;
  caveat: string;
  compiler: string;
  provenance: string;
  machine: Machine;
  /** In a search, a variant that is not charted is an empty object. */
  points: (Point | FailedPoint)[];
  best: number;
  // Only a sweep or a search has the rest.
  /** SVG markup, escaped by the program. Each `.column` names its point in `data-point`. */
  chart?: string;
  recommended?: number;
  advice?: string;
  why?: string[];
  paste?: PasteLine[];
  trial?: PasteLine[];
}
