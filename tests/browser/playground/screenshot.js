// node tests/browser/playground/screenshot.js: takes the manual's picture of the playground again.
import { launchChromium } from "../chromium.js";
import { Playground, ROOT, SITE } from "./driver.js";

const browser = await launchChromium();
const playground = await Playground.open(browser, `${SITE}#lesson-4`, { viewport: { width: 1440, height: 900 } });
await playground.slideTo(80);
await playground.page.screenshot({ path: `${ROOT}docs/guide/playground.png` });
await browser.close();
