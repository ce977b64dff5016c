// A menu of the built-in GPUs.
import type { Runner } from "./runner.js";

export interface Gpu {
  name: string;
  aliases: string[];
  description: string;
}

export async function listGpus(runner: Runner): Promise<Gpu[]> {
  const outcome = await runner.run({ words: ["archs", "--format", "json"], files: [] });
  return outcome?.status === 0 ? JSON.parse(outcome.out).archs : [];
}

export class GpuPicker {
  #gpus: Gpu[] = [];
  #chosen = "";

  constructor(private readonly menu: HTMLSelectElement, gpus: Promise<Gpu[]>) {
    void gpus.then((listed) => {
      this.#gpus = listed;
      this.show(this.#chosen);
    });
  }

  /** `arch` is as a command gives it, so it may be an alias or the user's own file. */
  show(arch: string): void {
    this.#chosen = arch;
    const wanted = arch.toLowerCase().replace(/\.yaml$/, "");
    const known = this.#gpus.find(({ name, aliases }) => [name, ...aliases].includes(wanted));
    const options = this.#gpus.map(({ name, description }) => Object.assign(new Option(name), { title: description }));
    const all = known ? options : [new Option(arch), ...options];
    // An open menu would close if its options were replaced.
    if (String(all.map((option) => option.value)) !== String([...this.menu.options].map((option) => option.value))) this.menu.replaceChildren(...all);
    this.menu.value = known?.name ?? arch;
    this.menu.title = known?.description ?? "";
  }
}
