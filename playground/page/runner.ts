// Gives jobs to a worker, one at a time. A newer job makes an older one needless.
import type { FromWorker, Job, Outcome, ToWorker } from "./job.js";

declare const WORKER_SOURCE: string;

/** Unpacks and compiles the WebAssembly that the page carries. */
export async function compileEngine(base64: string): Promise<WebAssembly.Module> {
  const packed = await (await fetch(`data:;base64,${base64}`)).blob();
  return WebAssembly.compile(await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

export class Runner {
  static readonly #source = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  #worker?: Worker;
  #finish?: (outcome?: Outcome) => void;

  constructor(private readonly engine: Promise<WebAssembly.Module>) {}

  /** Gives undefined if the job is stopped, or if a newer one comes before it is done. */
  run(job: Job, onProgress?: (done: number) => void): Promise<Outcome | undefined> {
    this.stop();
    const worker = (this.#worker ??= new Worker(Runner.#source));
    return new Promise((resolve) => {
      const finish = (this.#finish = (outcome) => {
        if (this.#finish === finish) this.#finish = undefined;
        resolve(outcome);
      });
      const fail = (cause: string) => finish({ status: 70, out: "", log: `gpusim: error: ${cause}\n`, record: "", written: [] });
      worker.onmessage = ({ data }: MessageEvent<FromWorker>) => ("done" in data ? onProgress?.(data.done) : finish(data.outcome));
      worker.onerror = (event) => fail(`the browser ended the run: ${event.message}`);
      this.engine.then(
        (engine) => worker.postMessage({ ...job, engine } satisfies ToWorker),
        (error) => fail(`this browser cannot run the simulator, which needs WebAssembly with SIMD and exceptions: ${error}`),
      );
    });
  }

  // A kernel cannot be asked to stop, since its worker reads no message while it runs.
  stop(): void {
    if (!this.#finish || !this.#worker) return;
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#worker = undefined;
    this.#finish();
  }
}
