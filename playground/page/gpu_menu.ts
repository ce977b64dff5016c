// A menu of the built-in GPUs.
import { catalogue } from "./catalogue.js";

/** `arch` is as a command gives it, so it may be an alias or the user's own file. */
export function showGpu(menu: HTMLSelectElement, arch: string): void {
  const wanted = arch.toLowerCase().replace(/\.yaml$/, "");
  const known = catalogue.gpus.find(({ name, aliases }) => [name, ...aliases].includes(wanted));
  const names = [...(known ? [] : [arch]), ...catalogue.gpus.map(({ name }) => name)];
  // An open menu would close if its options were replaced.
  if (String(names) !== String([...menu.options].map(({ value }) => value))) menu.replaceChildren(...names.map((name) => new Option(name, name)));
  menu.value = known?.name ?? arch;
  menu.title = known?.description ?? "";
}
