// Runs jobs off the page's thread. Each has a new instance of the engine, so that none inherits memory or files.
import createEngine, { type Engine } from "gpusim-engine";
import type { FromWorker, Outcome, ToWorker } from "./job.js";

const MOST_PRINTED = 1_000_000;
const PROGRESS_PERIOD_MS = 100;
const ENGINE_FAILED = 70;

const tell = (message: FromWorker) => postMessage(message);

class Transcript {
  text = "";
  add = (line: string): void => {
    if (this.text.length > MOST_PRINTED) return;
    this.text += `${line}\n`;
    if (this.text.length > MOST_PRINTED) this.text += "(The playground shows no more than this.)\n";
  };
}

// An output is renamed into place, so even one that replaces a file has a new inode.
function inodesBelow(fs: Engine["FS"], folder: string): [string, number][] {
  return fs.readdir(`./${folder}`).filter((name) => name !== "." && name !== "..").flatMap((name) => {
    const { mode, ino } = fs.stat(folder + name);
    return fs.isDir(mode) ? inodesBelow(fs, `${folder}${name}/`) : [[folder + name, ino]];
  });
}

async function run({ engine, words, files }: ToWorker): Promise<Outcome> {
  const [out, log] = [new Transcript(), new Transcript()];
  const outcome: Omit<Outcome, "out" | "log"> = { status: ENGINE_FAILED, record: "", written: [] };
  let nextProgress = 0;
  try {
    const { FS, callMain } = await createEngine({
      instantiateWasm: (imports, receive) => receive(new WebAssembly.Instance(engine, imports)),
      print: out.add,
      printErr: log.add,
      onRecord: (json) => (outcome.record = json),
      onProgress(done) {
        if (performance.now() < nextProgress) return;
        nextProgress = performance.now() + PROGRESS_PERIOD_MS;
        tell({ done });
      },
    });
    FS.mkdirTree("/playground");
    FS.chdir("/playground");
    for (const { path, text } of files) {
      FS.mkdirTree(`/playground/${path.slice(0, path.lastIndexOf("/") + 1)}`);
      FS.writeFile(`/playground/${path}`, text);
    }
    const given = new Map(inodesBelow(FS, ""));
    outcome.status = callMain([...words]);
    const written = inodesBelow(FS, "").filter(([path, inode]) => given.get(path) !== inode);
    outcome.written = written.map(([path]) => ({ path, bytes: FS.readFile(path) }));
  } catch (error) {
    const cause = error instanceof Error ? error.message : "two files' paths clash";
    log.text += `gpusim: error: the browser could not run this: ${cause}\n`;
  }
  return { ...outcome, out: out.text, log: log.text };
}

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => tell({ outcome: await run(data) }));
