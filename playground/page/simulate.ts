// Runs a command on the user's files, and gathers what the views need of it.
import { strFromU8 } from "fflate";
import type { Report } from "../../tools/gpusim/report/page/types.js";
import { catalogue } from "./catalogue.js";
import { hasViews, optionOf, type PointSettings, withOption, type Words } from "./command.js";
import type { Outcome } from "./job.js";
import type { Runner } from "./runner.js";
import type { TextFile } from "./state.js";

export interface Result extends Outcome {
  words: Words;
  report?: Report;
  /** Of a command that has a chart but no report. */
  chart?: string;
  /** In the order of the report's points. */
  points: PointSettings[];
}

const MOST_REMEMBERED = 40;
// Results never differ between runs, so a slider that goes back shows them at once.
const remembered = new Map<string, Result>();

function reportIn(page: string): Report | undefined {
  const json = new DOMParser().parseFromString(page, "text/html").getElementById("data")?.textContent;
  return json ? JSON.parse(json) : undefined;
}

/** Gives undefined if the runner stops it. */
export async function simulate(runner: Runner, words: Words, files: TextFile[], onProgress: (done: number) => void): Promise<Result | undefined> {
  const key = JSON.stringify([words, files]);
  const known = remembered.get(key);
  if (known) return runner.stop(), known;

  const [option, suffix] = hasViews(words) ? ["html", "html"] : words[0] === "link" ? ["svg", "svg"] : [];
  const picture = option && (optionOf(words, option) ?? `gpusim-report.${suffix}`);
  const job = { words: option && picture ? withOption(words, option, picture) : words, files: [...catalogue.files, ...files] };
  const outcome = await runner.run(job, onProgress);
  if (!outcome) return undefined;

  const drawn = outcome.written.find(({ path }) => path === picture?.replace(/^\.\//, ""));
  const record: { points?: PointSettings[] } = JSON.parse(outcome.record || "{}");
  const result: Result = { ...outcome, words, points: record.points ?? [] };
  if (drawn && option === "html") result.report = reportIn(strFromU8(drawn.bytes));
  if (drawn && option === "svg") result.chart = strFromU8(drawn.bytes);
  if (result.status === 0) remembered.set(key, result);
  if (remembered.size > MOST_REMEMBERED) remembered.delete([...remembered.keys()][0]);
  return result;
}
