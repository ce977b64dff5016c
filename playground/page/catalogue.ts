// What the menus offer. playground/build/catalogue.js fills it from the manual and the workloads.
import type { Bench, TextFile } from "./state.js";

/** A lesson, an example or a starter. */
export interface Exhibit {
  id: string;
  group: string;
  title: string;
  command: string;
  /** A lesson's notice and exercise. */
  html: string;
  /** The files to open in the editor. */
  paths: string[];
}

export interface Catalogue {
  exhibits: Exhibit[];
  gpus: { name: string; aliases: string[]; description: string }[];
  /** Every command may read any of them. */
  files: TextFile[];
}

declare const CATALOGUE: Catalogue;
export const catalogue = CATALOGUE;

export const findExhibit = (id: string): Exhibit | undefined => catalogue.exhibits.find((exhibit) => exhibit.id === id);

export function freshBench({ id, command, paths }: Exhibit): Bench {
  const files = paths.flatMap((path) => catalogue.files.filter((file) => file.path === path));
  return { exhibit: id, command, files, open: paths[0], point: null, budget: null };
}

export const haveSameInputs = (a: Bench, b: Bench): boolean => JSON.stringify([a.command, a.files]) === JSON.stringify([b.command, b.files]);

export function isEdited(bench: Bench): boolean {
  const exhibit = findExhibit(bench.exhibit);
  return exhibit !== undefined && !haveSameInputs(bench, freshBench(exhibit));
}
