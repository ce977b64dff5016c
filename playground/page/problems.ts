// Finds the places in the user's files that the engine's log names.
import type { TextFile } from "./state.js";

export interface Problem {
  path: string;
  line: number;
  /** In characters, from 1; undefined for a whole line. */
  column?: number;
  message: string;
  isError: boolean;
}

// A message starts with "gpusim: ", and its further lines are indented.
export function problemsIn(log: string, files: TextFile[]): Problem[] {
  return log.split(/^gpusim: /m).flatMap((entry) => {
    const place = /^(?<kind>error|kernel fault|note): (?<file>[^\n]+?):(?<line>\d+)(:(?<column>\d+))?: (?<message>.*)/.exec(entry)?.groups;
    if (!place) return [];
    const named = place.file.replace(/^(\/playground|\.)\//, "");
    const file = files.find(({ path }) => path === named) ?? files.find(({ path }) => path.endsWith(`/${named}`));
    if (!file) return [];
    const column = place.column === undefined ? undefined : Number(place.column);
    return { path: file.path, line: Number(place.line), column, message: place.message, isError: place.kind !== "note" };
  });
}
