// A command line as the playground's controls read and rewrite it.
import { join, split } from "shlex";

/** The command's name, and then its options and files. */
export type Words = string[];

/** What tells one point of a sweep or a search from the others, from its JSON. */
export interface PointSettings {
  define?: Record<string, string | number | boolean>;
  max_sgprs?: number;
  role_regs?: number[];
  grid?: number[];
  block?: number[];
  shared_bytes?: number;
}

const LETTERS: Record<string, string> = { arch: "a", define: "D", output: "o", help: "h" };
const ALIASES: Record<string, string> = { "max-regs": "maxrregcount" };
const SWITCHES = ["time-all", "help"];
const BUDGET_OPTIONS = ["max-regs", "min-waves", "min-blocks"];
export const ONLY_OF_SWEEP = [
  ...["blocks", "problem-size", "grid-div-x", "grid-div-y", "grid-div-z", "restrict"],
  ...["prune", "verify", "outputs", "rtol", "atol", "time-all", "svg"],
];
export const ONLY_OF_RUN = ["explain", "dump-ir", "dot", "dump", "stalls"];

/** Throws an Error if a quote is not closed. */
export function wordsOf(command: string): Words {
  const words = split(command.replace(/^\s*\$ /, ""));
  if (/(^|\/)gpusim$/.test(words[0] ?? "")) words.shift();
  const leavesRunOut = /[-./]/.test(words[0] ?? "") && !["--help", "-h", "--version"].includes(words[0]);
  return leavesRunOut ? ["run", ...words] : words.map((word, at) => (at === 0 ? word.toLowerCase() : word));
}

export const commandOf = (words: Words): string => join(["gpusim", ...words]);

interface Given {
  at: number;
  length: number;
  value: string;
}

function placesOf(words: Words, name: string): Given[] {
  const spellings = [name, ALIASES[name] ?? name].map((one) => `--${one}`);
  const letter = LETTERS[name] && `-${LETTERS[name]}`;
  return words.flatMap((word, at) => {
    const head = word.split("=")[0];
    if (spellings.includes(word.toLowerCase()) || word === letter) {
      return SWITCHES.includes(name) ? { at, length: 1, value: "" } : { at, length: 2, value: words[at + 1] ?? "" };
    }
    if (spellings.includes(head.toLowerCase())) return { at, length: 1, value: word.slice(head.length + 1) };
    return letter && word.startsWith(letter) ? { at, length: 1, value: word.slice(2) } : [];
  });
}

export const optionOf = (words: Words, name: string): string | undefined => placesOf(words, name)[0]?.value;

function without(words: Words, places: Given[]): Words {
  return words.filter((_, index) => !places.some(({ at, length }) => index >= at && index < at + length));
}

const withoutOptions = (words: Words, names: string[]) => without(words, names.flatMap((name) => placesOf(words, name)));

/** In the option's place if it is given, and else at the end. */
export function withOption(words: Words, name: string, value: string): Words {
  const at = placesOf(words, name)[0]?.at ?? words.length;
  return withoutOptions(words, [name]).toSpliced(at, 0, `--${name}`, value);
}

/** Whether the command can write the HTML report, from which the views are drawn. */
export const hasViews = (words: Words): boolean =>
  ["run", "sweep"].includes(words[0]) && optionOf(words, "mode")?.toLowerCase() !== "functional";

/** Whether the command names a kernel and its launch, so that it can be run at other budgets. */
export const hasKernel = (words: Words): boolean =>
  ["run", "sweep", "link", "compile"].includes(words[0]) && optionOf(words, "help") === undefined;

// The options and files of one point, with no budget.
function pointOptions(words: Words, point: PointSettings): Words {
  const defined = Object.entries(point.define ?? {});
  const lists = placesOf(words, "define").filter(({ value }) => defined.some(([name]) => value.split("=")[0] === name));
  let options = withoutOptions(without(words, lists), [...ONLY_OF_SWEEP, ...BUDGET_OPTIONS, "output"]).slice(1);
  options.push(...defined.flatMap(([name, value]) => ["-D", `${name}=${value}`]));
  const settings = { "max-sgprs": point.max_sgprs, grid: point.grid, block: point.block, "shared-bytes": point.shared_bytes };
  for (const [name, value] of Object.entries(settings)) {
    if (value !== undefined) options = withOption(options, name, String(value));
  }
  return options;
}

export function runAtBudget(words: Words, point: PointSettings, budget: number): Words {
  const run = ["run", ...pointOptions(words, point), "--max-regs", String(budget)];
  return point.role_regs ? withOption(run, "role-regs", String(point.role_regs)) : run;
}

export const sweepOfBudgets = (words: Words, point: PointSettings): Words =>
  ["sweep", ...withoutOptions(pointOptions(words, point), ONLY_OF_RUN)];
