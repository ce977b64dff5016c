// The playground's controls, in Chromium.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { launchChromium } from "../chromium.js";
import { linkTo, native, Playground, projectFile, SITE, SITE_FILE } from "./driver.js";

const KERNEL = { path: "kernel.isa", text: projectFile("playground/starters/kernel.isa") };
const ENDLESS = { path: "k.isa", text: "launch k {\n grid 1\n block 32\n out: u32[1]\n}\nkernel k(out: ptr) {\n n = mov.u32 0\n loop {\n n = add.u32 n, 1\n store.global.volatile.u32 [out], n\n }\n}\n" };
let browser;
before(async () => (browser = await launchChromium()));
after(() => browser.close());

function inPlayground(name, url, body, options) {
  test(name, async () => {
    const playground = await Playground.open(browser, url, options);
    await body(playground, playground.page);
    await playground.close();
  });
}

async function typeAtTop(page, text) {
  await page.click(".cm-content");
  await page.keyboard.press("Control+Home");
  await page.keyboard.type(text);
}

const firstLine = (page) => page.locator(".cm-line").first().textContent();

test("the download is under 5 MB compressed", () => assert.ok(gzipSync(readFileSync(SITE_FILE)).length < 5e6));

inPlayground("the slider moves every view, and Reset takes them back", `${SITE}#lesson-4`, async (playground, page) => {
  const views = () => Promise.all([".register-file", ".staircase", ".spill-code", ".timeline", ".code"].map((view) => page.innerHTML(`#views ${view}`)));
  const advised = await views();
  await playground.slideTo(40);
  (await views()).forEach((view, index) => assert.notEqual(view, advised[index]));
  const words = (await playground.text("#printed b")).trim().split(" ").slice(2);
  assert.deepEqual([words[0], ...words.slice(-2)], ["run", "--max-regs", "40"]);
  assert.equal(await playground.printed(), native(words).out);
  assert.match(await playground.text("#overview .verdict"), /64/);
  await page.click("#unset-budget");
  await playground.settled();
  assert.deepEqual(await views(), advised);
  assert.equal(await page.inputValue("#budget"), "64");
});

inPlayground("the slider and the sweep take the constants of the chosen point", `${SITE}#lesson-3`, async (playground, page) => {
  await page.getByRole("radio", { name: /ILP.*8/ }).click();
  await playground.slideTo(24);
  assert.equal(await playground.text("#budget-of"), " for ILP=8");
  assert.match(await playground.text("#printed b"), /-D WARPS=4 .*-D ILP=8 --max-regs 24/);
  await page.click("#sweep");
  await playground.settled();
  assert.match(await page.inputValue("#command"), /^gpusim sweep .*-D ILP=8$/);
  const advice = JSON.parse(native([...(await page.inputValue("#command")).split(" ").slice(1), "--format", "json"]).out).advice;
  assert.equal((await playground.text("#overview .verdict")).replace(/\sµs$/, " us"), advice);
  await page.goBack();
  assert.match(await page.inputValue("#command"), /ILP=1,2,4,8,16/);
});

inPlayground("a budget that is too small is raised, with a note", linkTo("run -a h100 kernel.isa", [KERNEL], { budget: 8 }), async (playground, page) => {
  assert.match(await playground.text("#notes"), /raised to 24/);
  await playground.slideTo(32);
  assert.equal(await page.isVisible("#notes"), false);
});

inPlayground("the GPU picker rewrites the command", `${SITE}#isa`, async (playground, page) => {
  const names = JSON.parse(native(["archs", "--format", "json"]).out).archs.map(({ name }) => name);
  assert.deepEqual(await page.locator("#gpu option").allTextContents(), names);
  await page.selectOption("#gpu", "mi100");
  await playground.settled();
  assert.equal(await page.inputValue("#command"), "gpusim run --arch mi100 kernel.isa");
  assert.match(await playground.text("#views .facts"), /VGPRs/);
});

for (const [exhibit, file, mistake, word] of [["isa", "kernel.isa", "const X = Y\n", "Y"], ["ptx", "kernel.ptx", "/* é */ .verzion 7.0\n", ".verzion"]]) {
  inPlayground(`a mistake in ${file} is marked at its place`, `${SITE}#${exhibit}`, async (playground, page) => {
    await page.getByRole("button", { name: file }).click();
    await typeAtTop(page, mistake);
    await playground.settled();
    assert.match(await playground.text("#failure-text"), new RegExp(`${file}:1:`));
    assert.deepEqual((await page.locator(".cm-lintRange-error").allTextContents()).join(""), word);
    await page.locator("#files button").first().click();
    await page.click("#go-to");
    await page.keyboard.type("@");
    assert.ok((await firstLine(page)).includes(`@${word}`));
  });
}

inPlayground("a buffer past 4 GB is refused", linkTo("run -a h100 kernel.isa", [{ ...KERNEL, text: KERNEL.text.replace("out: f32[N]", "out: f32[(1 << 30) + N]") }]), async (playground) => {
  assert.match(await playground.text("#failure-text"), /no room/);
});

inPlayground("a kernel's fault is marked at its line", linkTo("run -a h100 kernel.isa", [{ ...KERNEL, text: KERNEL.text.replace("out: f32[N]", "out: f32[8]") }]), async (playground, page) => {
  assert.match(await playground.text("#failure-text"), /kernel fault/);
  assert.match((await page.locator(".cm-lintRange-error").allTextContents()).join(""), /^store\.global/);
});

inPlayground("the copy engine's exercise shows its fault", `${SITE}#lesson-17`, async (playground, page) => {
  await page.getByRole("button", { name: "hopper.isa" }).click();
  await page.fill(".cm-content", projectFile("isa/front/text/library/hopper.isa").replace(/(macro ring_consume[^]*?)mbarrier_wait.*/, "$1"));
  await playground.settled();
  assert.match(await playground.text("#failure-text"), /^kernel fault: [^]*STAGES=1/);
});

inPlayground("a launch file that init writes can be opened and run", `${SITE}#ptx`, async (playground, page) => {
  await playground.run("gpusim init kernel.ptx -o mine.yaml");
  await page.getByRole("button", { name: "Open mine.yaml" }).click();
  await playground.settled();
  assert.equal(await page.inputValue("#command"), "gpusim run --arch h100 mine.yaml");
  assert.match(await playground.printed(), /^scale on h100/);
});

inPlayground("a reload straight after a key loses nothing, and nor does another lesson", `${SITE}#lesson-1`, async (playground, page) => {
  await typeAtTop(page, "# mine\n");
  await page.reload();
  assert.equal(await firstLine(page), "# mine");
  await playground.choose("lesson-6");
  await playground.choose("lesson-1");
  assert.equal(await firstLine(page), "# mine");
  await page.click("#restore");
  assert.notEqual(await firstLine(page), "# mine");
  await page.goBack();
  assert.equal(await firstLine(page), "# mine");
});

inPlayground("a link carries the whole state to another browser, and spares its drafts", `${SITE}#lesson-1`, async (playground, page) => {
  await typeAtTop(page, "# from the lecturer\n");
  await playground.settled();
  await page.getByRole("radio").last().click();
  await playground.slideTo(48);
  await page.click("#show-calculator");
  await page.fill("[name=vgprs]", "72");
  await page.click("#show-kernel");
  await page.click("#copy-link");

  const student = await Playground.open(browser, `${SITE}#lesson-1`);
  await typeAtTop(student.page, "# my own\n");
  await student.go(page.url());
  assert.equal(await firstLine(student.page), "# from the lecturer");
  assert.equal(await student.text("#printed"), await playground.text("#printed"));
  assert.equal(await student.page.inputValue("[name=vgprs]"), "72");
  await typeAtTop(student.page, "# more\n");
  assert.match(await student.text("#problem"), /kept only in the address/);
  await student.page.reload();
  assert.equal(await firstLine(student.page), "# more");
  await student.go(`${SITE}#lesson-1`);
  assert.equal(await firstLine(student.page), "# my own");
  await student.close();
});

inPlayground("a second tab that edits nothing leaves the first one's draft", `${SITE}#isa`, async (playground, page) => {
  const other = new Playground(await page.context().newPage());
  await other.go(`${SITE}#isa`);
  await typeAtTop(other.page, "# other tab\n");
  await other.page.close();
  await playground.slideTo(32);
  await playground.choose("lesson-1");
  await playground.choose("isa");
  assert.equal(await firstLine(page), "# other tab");
});

inPlayground("a sweep of budgets takes a command that was typed but not run", `${SITE}#lesson-1`, async (playground, page) => {
  await page.fill("#command", "gpusim sweep --arch toy workloads/lessons/cliff.isa -D LIVE=20 --sample-sms 1");
  await page.click("#sweep");
  await playground.settled();
  assert.match(await playground.text("#printed b"), /LIVE=20/);
});

const MARKUP = "<img src=x class=planted></script>";
const planted = { path: `${MARKUP.replace("/", "")}.isa`, text: KERNEL.text.replace("x, %thread.x", `x, %thread.x # ${MARKUP}`) };
inPlayground("what a link carries stays text", linkTo(`sweep -a toy '${planted.path}' --max-regs 32,64`, [planted], { exhibit: MARKUP }), async (playground, page) => {
  assert.ok((await playground.text("#views")).includes(MARKUP));
  await playground.run(`run --arch '${MARKUP}' '${planted.path}'`);
  assert.ok((await playground.text("#failure-text")).includes(MARKUP));
  assert.equal(await page.locator(".planted").count(), 0);
});

inPlayground("a link that is cut short says so", linkTo("run -a h100 kernel.isa", [KERNEL]).slice(0, -20), async (playground) => {
  assert.match(await playground.text("#problem"), /cut short/);
  assert.match(await playground.printed(), /cliff/);
});

test("an endless kernel can be stopped, with the server gone", async () => {
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(readFileSync(SITE_FILE)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const address = `http://127.0.0.1:${server.address().port}/`;
  const playground = await Playground.open(browser, address).finally(() => server.close().closeAllConnections());
  await playground.page.goto(linkTo("run -a h100 k.isa --max-instructions 1e12", [ENDLESS]).replace(SITE, address));
  await playground.page.waitForSelector("#progress[value]");
  await playground.page.click("#stop");
  assert.equal(await playground.text("#status"), "Stopped.");
  await playground.choose("saxpy");
  assert.match(await playground.printed(), /saxpy/);
  await playground.close();
});

inPlayground("files open as Windows saves them", `${SITE}#lesson-1`, async (playground, page) => {
  const saved = (name) => ({ name, mimeType: "text/plain", buffer: Buffer.from(`\uFEFF${projectFile(`playground/starters/${name}`).replaceAll("\n", "\r\n")}`, "utf16le") });
  await page.setInputFiles("#chooser", [saved("kernel.ptx"), saved("launch.yaml")]);
  await page.getByRole("button", { name: "launch.yaml" }).waitFor();
  await playground.settled();
  assert.match(await playground.printed(), /^scale on h100/);
  assert.equal(String(await playground.saved("Save")), projectFile("playground/starters/kernel.ptx"));
});

inPlayground("the calculator takes counts, or a compiler's log", `${SITE}#calculator`, async (playground, page) => {
  const answer = async () => {
    await page.waitForSelector("#occupancy[aria-busy=false]");
    return (await playground.text("#occupancy-text")).replace(/^.*\n/, "");
  };
  await page.fill("[name=vgprs]", "65");
  assert.equal(await answer(), native("occupancy --arch h100 --block 256 --vgprs 65".split(" ")).out);
  assert.equal(await page.locator("#staircases svg").count(), 1);
  const log = { path: "compiler.log", text: projectFile("tests/data/compiler_reports/ptxas.log") };
  await page.fill("[name=log]", log.text);
  assert.equal(await answer(), native("occupancy --arch h100 --block 256 compiler.log".split(" "), [log]).out);
  assert.deepEqual((await page.locator("#staircases h2").allTextContents()).slice(0, 2), ["sgemm_8x8 (sm_90)", "sgemm_4x4 (sm_90)"]);
  await page.fill("[name=block]", "many");
  await answer();
  assert.match(await playground.text("#occupancy-log"), /--block/);
});

inPlayground("the keyboard alone reaches and works every control", `${SITE}#lesson-1`, async (playground, page) => {
  const { keyboard } = page;
  const isOn = (selector) => page.evaluate((wanted) => document.activeElement.matches(wanted), selector);
  async function tabTo(selector, key = "Tab") {
    for (let presses = 0; !(await isOn(selector)); ++presses) {
      assert.ok(presses < 40, `Tab does not reach ${selector}`);
      await keyboard.press(key);
    }
  }
  async function press(key, stays) {
    await keyboard.press(key);
    await playground.settled();
    assert.ok(await isOn(stays), `${key} took the focus from ${stays}`);
  }
  await tabTo("#exhibit");
  await press("ArrowDown", "#exhibit");
  await tabTo("#next");
  await press("Enter", "#next");
  assert.match(await playground.text("#lesson-title"), /^3\./);
  await tabTo(".cm-content");
  await keyboard.type("#");
  await press("Control+Enter", ".cm-content");
  assert.match(await firstLine(page), /^## A copy/);
  await tabTo("#budget");
  await press("ArrowLeft", "#budget");
  assert.match(await playground.text("#printed b"), /--max-regs 47/);
  await tabTo("[role=radio]");
  await press("Home", "[role=radio]:first-child");
  assert.equal(await page.getByRole("radio").first().getAttribute("aria-checked"), "true");
  await tabTo("#sweep", "Shift+Tab");
  await press("Space", "#sweep");
  assert.match(await page.inputValue("#command"), /ILP=1$/);
  await tabTo("#show-calculator", "Shift+Tab");
  await keyboard.press("Enter");
  await tabTo("[name=log]");
});

for (const width of [390, 1024]) {
  inPlayground(`nothing is cut off at ${width} px`, `${SITE}#lesson-9`, async (_, page) => {
    const overflow = () => page.$$eval("html, #results, #controls", (boxes) => boxes.map((box) => box.scrollWidth - box.clientWidth));
    assert.deepEqual(await overflow(), [0, 0, 0]);
    await page.click("#show-calculator");
    assert.deepEqual(await overflow(), [0, 0, 0]);
  }, { viewport: { width, height: 768 } });
}
