// node playground/build/site.js BUILD: puts the page, the catalogue and BUILD's engine into BUILD/site/index.html.
// One file opens from a disk as well as from any web server, and can be mailed.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { catalogue } from "./catalogue.js";
import { licences } from "./licences.js";

const folder = process.argv[2];
/** @type {string[]} */
const inputs = [];

/** @param {string} entry @param {Record<string, unknown>} constants */
async function bundle(entry, constants = {}) {
  const { outputFiles, metafile } = await build({
    entryPoints: [`playground/page/${entry}`],
    alias: { "gpusim-engine": resolve(folder, "engine.js") },
    define: Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)])),
    target: ["chrome110", "firefox115", "safari16.4"],
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
  });
  inputs.push(...Object.keys(metafile.inputs));
  return outputFiles[0].text;
}

const script = await bundle("main.ts", {
  CATALOGUE: catalogue(),
  WORKER_SOURCE: await bundle("worker.ts", { "import.meta.url": "about:blank" }),
});
/** @type {Record<string, string>} */
const parts = {
  style: await bundle("playground.css"),
  engine: gzipSync(readFileSync(`${folder}/engine.wasm`), { level: 9 }).toString("base64"),
  script,
  digest: createHash("sha256").update(script).digest("base64"),
};
const page = readFileSync("playground/page/index.html", "utf8").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]);

mkdirSync(`${folder}/site`, { recursive: true });
writeFileSync(`${folder}/site/index.html`, page);
writeFileSync(`${folder}/site/licences.txt`, licences(inputs, execFileSync("em-config", ["EMSCRIPTEN_ROOT"], { encoding: "utf8" }).trim()));
const megabytes = (/** @type {number} */ bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
console.log(`Open ${folder}/site/index.html: ${megabytes(Buffer.byteLength(page))}, or ${megabytes(gzipSync(page).length)} compressed.`);
