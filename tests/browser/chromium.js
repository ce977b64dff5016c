// The headless Chromium that browser tests drive.
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

function isExecutable(file) {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function findChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const found = process.env.CHROMIUM || onPath.find(isExecutable);
  if (!found) throw new Error("no chromium on the PATH; install it, or give its path in $CHROMIUM");
  return found;
}

/** Starts a browser that makes no requests of its own. The caller closes it. */
export async function launchChromium() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
  });
}
