// Drives the built playground as a user does, and runs the native program beside it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
export const SITE_FILE = resolve(ROOT, process.env.GPUSIM_PLAYGROUND ?? "build-playground/site/index.html");
export const SITE = pathToFileURL(SITE_FILE).href;
const GPUSIM = resolve(ROOT, process.env.GPUSIM ?? "build/gpusim");

export const projectFile = (path) => readFileSync(join(ROOT, path), "utf8");

export async function importSource(name) {
  const { outputFiles } = await build({ entryPoints: [join(ROOT, "playground/page", name)], bundle: true, format: "esm", write: false });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString("base64")}`);
}

const { fragmentOf } = await importSource("link.ts");
const { FRESH_CALCULATOR } = await importSource("state.ts");

export function linkTo(command, files, more = {}) {
  const bench = { exhibit: "isa", command, files, open: files[0].path, point: null, budget: null, ...more };
  return SITE + fragmentOf({ page: "kernel", bench, calculator: FRESH_CALCULATOR });
}

/** Runs the native program among `files` and the workloads. `wanted` names the files to read back. */
export function native(words, files = [], wanted = []) {
  const folder = mkdtempSync(join(tmpdir(), "gpusim-playground-"));
  try {
    if (!files.some(({ path }) => path.startsWith("workloads/"))) symlinkSync(join(ROOT, "workloads"), join(folder, "workloads"));
    for (const { path, text } of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    const env = { GPUSIM_COMPILER: "built-in" };
    const { status, stdout, stderr } = spawnSync(GPUSIM, words, { cwd: folder, env, encoding: "utf8", maxBuffer: 1 << 28 });
    return { status, out: stdout, log: stderr, written: wanted.map((path) => readFileSync(join(folder, path))) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export class Playground {
  /** What the page threw, logged as an error, or asked of a network. */
  faults = [];

  /** In a new profile that is offline. */
  static async open(browser, url = SITE, options = {}) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, offline: url.startsWith("file:"), ...options });
    const playground = new Playground(await context.newPage());
    await playground.go(url);
    return playground;
  }

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(Number(process.env.GPUSIM_BROWSER_PATIENCE ?? 180) * 1000);
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.on("request", (request) => /^http/.test(request.url()) && !request.isNavigationRequest() && this.faults.push(request.url()));
  }

  async close() {
    await this.page.context().close();
    assert.deepEqual(this.faults, []);
  }

  async go(url) {
    await this.page.goto(url);
    await this.settled();
  }

  async settled() {
    await this.page.waitForSelector("#results[aria-busy=false]", { state: "attached" });
    await this.page.waitForSelector("#views [aria-busy=true]", { state: "detached" });
  }

  text(selector) {
    return this.page.locator(selector).textContent();
  }

  async choose(exhibit) {
    await this.page.selectOption("#exhibit", exhibit);
    await this.settled();
  }

  async run(command) {
    await this.page.fill("#command", command);
    await this.page.press("#command", "Enter");
    await this.settled();
  }

  async slideTo(budget) {
    await this.page.fill("#budget", String(budget));
    await this.settled();
  }

  /** Standard output. */
  async printed() {
    assert.equal(await this.page.isVisible("#failure"), false, await this.text("#failure-text"));
    return (await this.text("#printed")).replace(/^.*\n/, "");
  }

  async saved(label) {
    const download = this.page.waitForEvent("download");
    await this.page.locator("button", { hasText: new RegExp(`^${label}$`) }).dispatchEvent("click");
    return readFileSync(await (await download).path());
  }
}
