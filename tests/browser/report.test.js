// The HTML report and its views, in headless Chromium: GPUSIM=build/gpusim node --test tests/browser/report.test.js
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { launchChromium } from "./chromium.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PAGE_SOURCES = join(ROOT, "tools/gpusim/report/page");
const GPUSIM = resolve(process.env.GPUSIM ?? join(ROOT, "build/gpusim"));
const GATHER = join(ROOT, "workloads/gather.isa");
const HOSTILE = "</script><img src=x onerror=alert(1)>&";
const [LAPTOP, TABLET, PHONE] = [
  [1280, 800],
  [1024, 768],
  [390, 844],
].map(([width, height]) => ({ width, height }));
const [WHITE, DARK_PAPER] = ["rgb(255, 255, 255)", "rgb(24, 30, 39)"];

const folder = mkdtempSync(join(tmpdir(), "gpusim-report-"));
const inFolder = (name) => join(folder, name);
let browser;

function gpusim(...words) {
  const env = { ...process.env, GPUSIM_COMPILER: "built-in" };
  return execFileSync(GPUSIM, words, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
}

function writePage(name, options, file) {
  gpusim(...options.split(" "), file, "--html", `${name}.html`);
}

function dataOf(name) {
  return JSON.parse(readFileSync(inFolder(`${name}.html`), "utf8").match(/application\/json">(.*?)<\/script>/s)[1]);
}

// A page that uses the views as the playground does: bundled, in an element that is narrower than the window.
function writeHostPage() {
  const contents = ["point_views", "overview", "staircase"].map((name) => `export * from "./${name}.js";`).join("");
  const outfile = inFolder("views.js");
  buildSync({ stdin: { contents, resolveDir: PAGE_SOURCES }, bundle: true, globalName: "views", outfile });
  writeFileSync(
    inFolder("host.html"),
    `<!DOCTYPE html><meta charset="utf-8">
     <link rel="stylesheet" href="${pathToFileURL(join(PAGE_SOURCES, "views.css"))}">
     <style>:root { font: 15px/1.45 sans-serif; }</style>
     <div id="host" style="width: 620px"></div><script src="views.js"></script>`,
  );
}

before(async () => {
  writePage("gather", "sweep -a mi100 -D STEPS=16", GATHER);
  writePage("latency", "sweep -a h100 -D WARPS=2,64", join(ROOT, "workloads/lessons/latency.isa"));
  writePage("sgemm", "run -a h100", join(ROOT, "tests/data/corpus/small/sgemm_8x8.yaml"));
  writePage("failed", "sweep -a toy -D THREADS=512,0 -D STEPS=2", GATHER);
  writeHostPage();
  browser = await launchChromium();
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Opens a page for one test, which fails if the page throws or logs an error. */
async function open(t, name, options = {}) {
  const page = await browser.newPage({ viewport: LAPTOP, ...options });
  page.setDefaultTimeout(15_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(pathToFileURL(inFolder(`${name}.html`)).href);
  return page;
}

const choose = (page, name) => page.getByRole("radio", { name }).click();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const chosen = (page) => page.getByRole("radio", { checked: true }).textContent();
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
const settled = (page) => page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
const texts = (page, selector) => settled(page).then(() => page.locator(selector).allTextContents());
const styleOf = (page, selector, property) =>
  page
    .locator(selector)
    .first()
    .evaluate((node, property) => getComputedStyle(node)[property], property);
const total = async (page, selector) => (await texts(page, selector)).reduce((sum, text) => sum + Number(text), 0);

/** Whether the first match of `inner` lies wholly within that of `outer`, along one axis. */
async function isWithin(page, inner, outer, [start, size] = ["x", "width"]) {
  await settled(page);
  const [a, b] = await Promise.all([inner, outer].map((selector) => page.locator(selector).first().boundingBox()));
  return a[start] >= b[start] - 1 && a[start] + a[size] <= b[start] + b[size] + 1;
}
const isInCodeWindow = (page, row) => isWithin(page, row, ".code", ["y", "height"]);

/** The labels of figures that are cut off, lie over another, or are too small to read. */
function faultyLabels(page) {
  return page.locator("svg.figure").evaluateAll((figures) =>
    figures.flatMap((svg) => {
      const frame = svg.getBoundingClientRect();
      const card = (svg.closest(".card") ?? svg).getBoundingClientRect();
      const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
      const overlap = (a, b) => a !== b && a.left < b.right - 1 && b.left < a.right - 1 && Math.abs(a.top - b.top) < 8;
      const isCut = (box) => box.left < frame.left - 1 || box.right > Math.min(frame.right, card.right) + 1;
      return labels
        .filter(([, box]) => isCut(box) || box.height < 11 || labels.some(([, other]) => overlap(box, other)))
        .map(([words]) => words);
    }),
  );
}

async function tabTo(page, name) {
  for (let presses = 0; presses < 30; ++presses) {
    await page.keyboard.press("Tab");
    if ((await focused(page)) === name) return;
  }
  assert.fail(`Tab does not reach ${name}`);
}

/** Presses a figure's save button, and gives the saved file's texts and fills. */
async function saved(page, heading) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, `Save as SVG: ${heading}`)]);
  const markup = readFileSync(await download.path(), "utf8");
  assert.doesNotMatch(markup, /var\(/);
  return page.evaluate((markup) => {
    const file = new DOMParser().parseFromString(markup, "image/svg+xml");
    const all = (selector, read) => [...file.querySelectorAll(selector)].map(read);
    const fill = (node) => node.getAttribute("fill");
    return {
      texts: all("text", (node) => node.textContent),
      paper: all("rect", fill)[0],
      columns: all(".column", fill),
    };
  }, markup);
}

test("achieved waves stand beside the possible ones", async (t) => {
  const page = await open(t, "latency");
  await choose(page, "WARPS=2");
  assert.ok((await texts(page, ".facts b")).includes("2.0 of 64"));
  assert.equal(await page.locator(".register-file .resident").count(), 2);
  assert.equal(await page.locator(".register-file .room").count(), 62);
  assert.match(await page.textContent(".staircase"), /2\.0 achieved64 possible.*The grid brings only 2/);
  const achieved = dataOf("latency").points[1].timing.achieved_waves_per_sm.toFixed(1);
  assert.ok((await texts(page, ".chart text")).join(" ").includes(`2.0 of 64 ${achieved} of 64`));
  assert.ok((await page.textContent(".advice")).includes(`more warps (${achieved} per SM against 2.0) hide DRAM`));
});

test("moves to AGPRs are counted apart from spills to memory", async (t) => {
  const page = await open(t, "gather");
  await choose(page, "84 VGPRs");
  assert.match(await page.textContent(".facts"), /No spillsto memory; \d+ values in AGPRs/);
  assert.equal(await total(page, ".code .rows .spills"), 0);
  const moves = await total(page, ".code .rows .moves");
  assert.ok(moves > 0);
  assert.match(
    await page.textContent(".spill-code"),
    new RegExp(`memory: none.*AGPRs: \\d+ values, ${moves} instructions`),
  );
  assert.match(await page.textContent(".code-key"), /count instructions/);

  await choose(page, "40 VGPRs");
  await press(page, "Listing");
  const spills = await texts(page, ".code .rows .row:has(.spills:not(:empty)) .text");
  assert.ok(spills.length > 0 && spills.every((text) => /^(spill|reload)|= reload/.test(text)), spills[0]);
  assert.match(
    await page.textContent(".spill-code"),
    new RegExp(`memory: \\d+ B a thread, ${spills.length} instructions`),
  );
});

for (const viewport of [LAPTOP, TABLET, PHONE]) {
  test(`nothing is cut off at ${viewport.width} px`, async (t) => {
    for (const name of ["gather", "latency", "sgemm"]) {
      const page = await open(t, name, { viewport });
      assert.equal(await page.locator("svg.figure").count(), 6);
      assert.deepEqual(await faultyLabels(page), [], name);
      await press(page, "Whole run");
      assert.deepEqual(await faultyLabels(page), [], name);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width, name);
      const [code, box] = await Promise.all(
        [".code .rows .text", ".code"].map((one) => page.locator(one).first().boundingBox()),
      );
      assert.ok(box.x + box.width - code.x > 300, `${name} has room for its code`);
    }
  });
}

test("a phone opens with the winner in sight, and follows the choice", async (t) => {
  const page = await open(t, "gather", { viewport: PHONE });
  assert.ok(await page.locator(".chart").evaluate((chart) => chart.scrollLeft > 0));
  await page.getByRole("radio", { checked: true }).focus();
  for (const key of ["Shift", "End", "Home"]) {
    await page.keyboard.press(key);
    assert.ok(await isWithin(page, ".picker [aria-checked=true]", ".picker"), key);
    assert.ok(await isWithin(page, ".column.chosen", ".chart"), key);
    assert.ok(await isWithin(page, ".row-names", ".chart"), key);
    const [names, column] = await Promise.all(
      [".row-names", ".column.chosen"].map((one) => page.locator(one).boundingBox()),
    );
    assert.ok(column.x >= names.x + names.width - 1, `${key}: the row names cover the chosen column`);
  }
});

test("saved figures keep the theme and the selection, and have a title", async (t) => {
  const page = await open(t, "gather", { colorScheme: "dark" });
  await choose(page, "48 VGPRs");
  const chart = await saved(page, "Sweep");
  assert.equal(chart.paper, "#181e27");
  assert.equal(chart.texts[1], "gather on mi100, with 48 VGPRs chosen");
  assert.deepEqual(
    chart.columns.filter((fill) => fill !== "none"),
    [await styleOf(page, ".column.chosen", "fill")],
  );
  await press(page, "Dark theme");
  for (const heading of await texts(page, ".point-views h2")) {
    const figure = await saved(page, heading);
    assert.deepEqual(figure.texts.slice(0, 2), [heading, "gather on mi100, 48 VGPRs"]);
    assert.equal(figure.paper, "#fff");
  }
});

test("figures follow the theme, and print dark on white", async (t) => {
  const page = await open(t, "gather");
  const colours = () =>
    Promise.all(
      [
        [".card", "backgroundColor"],
        ["h1", "color"],
        [".timeline text", "fill"],
        [".chart .ink", "fill"],
      ].map(([selector, property]) => styleOf(page, selector, property)),
    );
  const light = await colours();
  assert.equal(light[0], WHITE);
  await press(page, "Dark theme");
  const dark = await colours();
  assert.equal(dark[0], DARK_PAPER);
  assert.ok(dark.every((colour, index) => colour !== light[index]));
  await page.emulateMedia({ media: "print" });
  assert.deepEqual(await colours(), light);
});

test("the code marks the most live registers and the most time, and says which is which", async (t) => {
  const page = await open(t, "gather");
  await choose(page, "today's build");
  await press(page, "Listing");
  const { listing } = dataOf("gather").points.find((point) => point.name === "today's build");
  const peak = Math.max(...listing.map((row) => row.live));
  assert.deepEqual([...new Set(await texts(page, ".code .peak .live"))], [`${peak}▼`]);
  assert.match(await page.textContent(".pressure svg"), new RegExp(`peak ${peak} of`));
  assert.equal(
    await styleOf(page, ".code .hot", "backgroundColor"),
    await styleOf(page, ".code-key .hot", "backgroundColor"),
  );
  for (const [button, row] of [
    ["▼ most live registers", ".code .peak"],
    ["shaded: most time", ".code .hot"],
  ]) {
    await page.locator(".pressure svg").click({ position: { x: 60, y: 50 } });
    assert.ok(!(await isInCodeWindow(page, row)));
    await press(page, button);
    assert.ok(await isInCodeWindow(page, row));
  }
});

test("a missing source file is named", async (t) => {
  const page = await open(t, "sgemm");
  assert.equal(await page.getByRole("button", { name: "Listing" }).getAttribute("aria-pressed"), "true");
  assert.ok(await page.locator(".overview").isHidden());
  await press(page, "Source");
  assert.match(await page.innerText(".missing"), /No text for .*sgemm\.cu.*: not found/);
});

test("the keyboard alone chooses a budget and a view, and keeps its focus", async (t) => {
  const page = await open(t, "gather", { viewport: PHONE });
  const names = await texts(page, ".picker button");
  const start = await chosen(page);
  await tabTo(page, "The chart");
  const scrolled = await page.locator(".chart").evaluate((chart) => chart.scrollLeft);
  await page.keyboard.press("ArrowLeft");
  await page.waitForFunction((scrolled) => document.querySelector(".chart").scrollLeft < scrolled, scrolled);
  assert.equal(await chosen(page), start);

  await tabTo(page, start);
  for (const steps of [1, 2]) {
    await page.keyboard.press("ArrowLeft");
    assert.equal(await chosen(page), names[names.indexOf(start) - steps]);
    assert.equal(await focused(page), await chosen(page));
  }
  const budget = await chosen(page);
  assert.ok((await texts(page, ".facts b")).some((fact) => budget.startsWith(fact)));
  for (const name of ["Whole run", "Listing"]) {
    await tabTo(page, name);
    await page.keyboard.press("Enter");
    assert.equal(await focused(page), name);
    assert.equal(await page.getByRole("button", { name }).getAttribute("aria-pressed"), "true");
  }
  await tabTo(page, "The code");
  await page.keyboard.press("ArrowRight");
  assert.equal(await chosen(page), budget);
});

test("a reload keeps the budget, and a fragment that names none is ignored", async (t) => {
  const page = await open(t, "gather");
  const advised = await chosen(page);
  await page.locator(".column").last().click();
  const budget = await chosen(page);
  assert.notEqual(budget, advised);
  await page.reload();
  assert.equal(await chosen(page), budget);
  await page.goto(page.url().replace(/#.*/, "#point=%zz"));
  await page.reload();
  assert.equal(await chosen(page), advised);
});

test("the build with no budget has one name", async (t) => {
  const page = await open(t, "gather");
  await choose(page, "today's build");
  assert.match((await texts(page, ".chart text")).join(" "), /today's build/);
  assert.match(await page.textContent(".facts"), /no budget given/);
  assert.doesNotMatch(await page.innerText("body"), /\bauto\b|budget \d/);
});

test("a point that failed shows why, in place of the views", async (t) => {
  const page = await open(t, "failed");
  await choose(page, "failed");
  assert.match(await page.innerText(".failure"), /a size must be from 1/);
  assert.ok(await page.locator(".facts").isHidden());
  await choose(page, "THREADS=512");
  assert.ok(await page.locator(".failure").isHidden());
  assert.deepEqual(await faultyLabels(page), []);
});

test("names and source lines stay text", async (t) => {
  writeFileSync(inFolder("gpu.yaml"), `extends: toy\nname: '${HOSTILE}'\n`);
  writeFileSync(inFolder("kernel.isa"), readFileSync(GATHER, "utf8").replace(/ = load.*/g, `$& # ${HOSTILE}`));
  writePage("hostile", "sweep -a gpu.yaml --max-regs 64,128 -D THREADS=512 -D STEPS=2", "kernel.isa");
  const page = await open(t, "hostile");
  assert.equal(await page.textContent("h1"), `gather on ${HOSTILE}`);
  assert.ok((await texts(page, ".code"))[0].includes(HOSTILE));
  assert.ok((await saved(page, "Sweep")).texts[1].includes(HOSTILE));
  assert.equal(await page.locator("img").count(), 0);
});

test("the shared views hold still while reports change, and fit their element", async (t) => {
  const page = await open(t, "host");
  const show = (index) =>
    page.evaluate((index) => {
      globalThis.shown ??= new globalThis.views.PointViews(document.getElementById("host"));
      globalThis.shown.show(structuredClone(globalThis.report), index);
      return [...document.querySelectorAll("section.card")].map((card) => card.offsetTop + card.offsetHeight);
    }, index);
  const report = dataOf("gather");
  await page.evaluate((report) => void (globalThis.report = report), report);
  await show(0);
  await press(page, "Listing");
  await page.locator(".code").evaluate((code) => void (code.scrollTop = 100));
  await press(page, "Whole run");
  const bottoms = await show(0);
  assert.ok(bottoms[4] <= LAPTOP.height, "all down to the timeline fits one screen");
  for (const [index, point] of report.points.entries()) {
    if (!point.stopped) assert.deepEqual(await show(index), bottoms, point.name);
    assert.deepEqual(await faultyLabels(page), [], point.name);
  }
  assert.equal(await focused(page), "Whole run");
  assert.deepEqual(await texts(page, "[aria-pressed=true]"), ["Whole run", "Listing"]);
  assert.equal(await page.locator(".code").evaluate((code) => code.scrollTop), 100);
  assert.equal(await page.locator("#host [id]").count(), 0);

  await page.locator("#host").evaluate((host) => void (host.style.width = "360px"));
  await page.waitForFunction(() => document.querySelector(".timeline svg").viewBox.baseVal.width < 360);
  assert.deepEqual(await faultyLabels(page), []);
});

test("the occupancy command's JSON draws a staircase", async (t) => {
  const { staircase } = JSON.parse(gpusim(..."occupancy -a h100 --block 256 --vgprs 65 --format json".split(" ")));
  const page = await open(t, "host");
  await page.evaluate(
    (staircase) => globalThis.views.staircaseFigure(document.getElementById("host"), staircase),
    staircase,
  );
  assert.equal(await page.getAttribute("svg", "aria-label"), "warps per SM against registers: at 65, 24 possible");
  assert.deepEqual(await faultyLabels(page), []);
});
