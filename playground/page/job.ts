// What the page and its worker say to each other.
import type { TextFile } from "./state.js";

/** One run of the command line, in a folder that holds these files. A later file replaces an earlier one. */
export interface Job {
  words: string[];
  files: TextFile[];
}

export interface Outcome {
  status: number;
  out: string;
  log: string;
  /** The report as `--format json` gives it, or "". */
  record: string;
  /** The files that the command wrote. */
  written: { path: string; bytes: Uint8Array<ArrayBuffer> }[];
}

export type ToWorker = Job & { engine: WebAssembly.Module };
export type FromWorker = { done: number } | { outcome: Outcome };
