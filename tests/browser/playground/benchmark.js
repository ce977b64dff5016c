// node tests/browser/playground/benchmark.js: how long each lesson takes to answer, as a table for the playground's page.
import { launchChromium } from "../chromium.js";
import { Playground, projectFile, SITE } from "./driver.js";

const RUNS = 3;
const lessons = projectFile("docs/guide/lessons.md").match(/^## \d+/gm).map((_, index) => `lesson-${index + 1}`);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

// By the page's clock: from now, or from the start of loading, until the results have been painted.
const timeToAnswer = (page, exhibit) => page.evaluate(async (id) => {
  const start = id ? performance.now() : 0;
  if (id) Object.assign(document.getElementById("exhibit"), { value: id }).dispatchEvent(new Event("change"));
  do await new Promise(requestAnimationFrame);
  while (document.getElementById("results").getAttribute("aria-busy") !== "false");
  await new Promise((resolve) => setTimeout(resolve));
  return (performance.now() - start) / 1000;
}, exhibit);

/** A new browser has compiled nothing. */
async function inNewBrowser(exhibit, measure) {
  const browser = await launchChromium();
  const { page } = new Playground(await browser.newPage({ viewport: { width: 1280, height: 800 } }));
  await page.goto(`${SITE}#${exhibit}`);
  await measure(page, await timeToAnswer(page));
  await browser.close();
}

const ways = { "chosen from the menu, one after another": new Map(), "opened by its link in a new browser, loading included": new Map() };
const [chosen, opened] = Object.values(ways);
const add = (times, lesson, seconds) => times.set(lesson, [...(times.get(lesson) ?? []), seconds]);
for (let run = 0; run < RUNS; ++run) {
  await inNewBrowser("isa", async (page) => {
    for (const lesson of lessons) add(chosen, lesson, await timeToAnswer(page, lesson));
  });
  for (const lesson of lessons) await inNewBrowser(lesson, (_, seconds) => add(opened, lesson, seconds));
}

console.log("| a lesson | median | slowest |\n| --- | --- | --- |");
for (const [way, times] of Object.entries(ways)) {
  const medians = lessons.map((lesson) => median(times.get(lesson)));
  const slowest = Math.max(...medians);
  console.log(`| ${way} | ${median(medians).toFixed(2)} s | ${slowest.toFixed(2)} s (lesson ${medians.indexOf(slowest) + 1}) |`);
}
