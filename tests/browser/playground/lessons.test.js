// Every lesson in the browser: its text and command are the manual's, its claims hold, and its results are the native ones.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { catalogue } from "../../../playground/build/catalogue.js";
import { launchChromium } from "../chromium.js";
import { native, Playground, projectFile } from "./driver.js";

const sections = projectFile("docs/guide/lessons.md").split(/^## /m).slice(1);
const claims = JSON.parse(projectFile("tests/data/lesson_claims.json"));
const { files } = catalogue();
const pointsOf = {};
let browser, playground;

before(async () => (playground = await Playground.open((browser = await launchChromium()))));
after(() => playground.close().finally(() => browser.close()));

// tests/data/README.md says what a claim means.
function checkClaim(number, { claim, field = "timing/cycles", point, over, over_lesson = number, is, least, most }) {
  const read = (lesson, index) => field.split("/").reduce((record, key) => record[key], pointsOf[lesson][index]);
  const value = over === undefined ? read(number, point) : read(number, point) / read(over_lesson, over);
  if (is !== undefined) assert.deepEqual(value, is, claim);
  else assert.ok(value >= (least ?? -Infinity) && value <= (most ?? Infinity), `${claim}: ${value}`);
}

sections.forEach((section, index) => {
  const number = index + 1;
  const command = /^gpusim .*/m.exec(section)[0];
  const words = command.split(" ").slice(1);

  test(`lesson ${section.split("\n")[0]}`, async () => {
    await playground.choose(`lesson-${number}`);
    assert.equal(await playground.page.inputValue("#command"), command);
    const shown = (await playground.text("#lesson")).replace(/\s+/g, " ");
    for (const [, start] of section.matchAll(/\*\*(?:Notice|Exercise)\.\*\* `?([\w ]+)/g)) assert.ok(shown.includes(start.trim()), start);

    const [option, file] = words[0] === "link" ? ["--svg", "gpusim-report.svg"] : ["--html", "gpusim-report.html"];
    const expected = native([...words, option, file], files, [file]);
    // `link` says how long the host took to compile.
    const withoutHostTimes = (text) => text.replace(/ +([\d.]+ .?s|build)$/gm, "");
    assert.equal(withoutHostTimes(await playground.printed()), withoutHostTimes(expected.out));
    assert.ok(await playground.page.isVisible(words[0] === "link" ? "#link-chart" : "#views svg >> nth=0"));
    assert.ok((await playground.saved(`Save ${file}`)).equals(expected.written[0]), "the reports differ");

    await playground.run(`${command} --format json`);
    const report = JSON.parse(await playground.printed());
    pointsOf[number] = report.points ?? report.modes;
    assert.ok(claims[number].length > 0);
    for (const claim of claims[number]) checkClaim(number, claim);

    for (const button of await playground.page.locator("#lesson .command").all()) {
      await button.click();
      await playground.settled();
      assert.equal(await playground.printed(), native((await button.textContent()).split(" ").slice(1), files).out);
      await playground.page.click("#own-command");
      assert.equal(await playground.page.inputValue("#command"), command);
    }
  });
});
