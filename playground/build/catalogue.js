// What the playground's menus offer: the manual's lessons, the examples and the starters with their files, and the GPUs.
/** @import { Catalogue, Exhibit } from "../page/catalogue.js" */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { Marked } from "marked";
import { parse } from "yaml";

const root = new URL("../../", import.meta.url);
const read = (/** @type {string} */ path) => readFileSync(new URL(path, root), "utf8");
const namesIn = (/** @type {string} */ folder) => readdirSync(new URL(folder, root), { recursive: true, encoding: "utf8" }).sort();

// A whole command becomes a button that runs it. The rest of the manual is not in the site, so a link to it becomes the name of its page.
const markdown = new Marked({
  renderer: {
    codespan: ({ text }) => /^gpusim [^<&]* -/.test(text) && `<button class="command">${text}</button>`,
    link: ({ href, text }) => `${text} in the manual (${posix.join("docs/guide", href.replace(/#.*/, ""))})`,
  },
});

/** @param {string} course the text of docs/guide/lessons.md @returns {Omit<Exhibit, "paths">[]} */
export function lessonsOf(course) {
  return course.split(/^## /m).slice(1).map((section) => {
    const parts = /^(?<title>(?<number>\d+)\. .+)\n+```sh\n(?<command>.+)\n```\n+!\[.*\n+(?<text>\*\*Notice\.[^]+\*\*Exercise\.[^]+)$/;
    const lesson = parts.exec(section)?.groups;
    if (!lesson) throw new Error(`lessons.md: "${section.split("\n")[0]}" needs a number, a command, a chart, a notice and an exercise`);
    const html = markdown.parse(lesson.text, { async: false });
    return { id: `lesson-${lesson.number}`, group: "Lessons", title: lesson.title, command: lesson.command, html };
  });
}

/** @param {string} group @param {string} id @param {string} title @param {string} options */
const runOf = (group, id, title, options) => ({ id, group, title, command: `gpusim run ${options}`, html: "" });

/** Adds `path` and the files that it includes or launches to `paths`. @param {Map<string, string>} files @param {string} path @param {Set<string>} paths */
function addWithItsInputs(files, path, paths) {
  paths.add(path);
  for (const [, included, launched] of files.get(path)?.matchAll(/^include "(.+)"|^program: (.+)/gm) ?? []) {
    const beside = posix.join(posix.dirname(path), included ?? launched);
    // A copy of a built-in library takes its place, so that it can be read and edited too.
    const library = `isa/front/text/library/${included}`;
    if (!files.has(beside) && existsSync(new URL(library, root))) files.set(beside, read(library));
    if (!paths.has(beside)) addWithItsInputs(files, beside, paths);
  }
}

/** @returns {Catalogue} */
export function catalogue() {
  const workloads = namesIn("workloads").filter((name) => /\.(isa|ptx)$|^cuda\/.*\.yaml$/.test(name));
  const files = new Map([
    ...workloads.map((name) => /** @type {const} */ ([`workloads/${name}`, read(`workloads/${name}`)])),
    ...namesIn("playground/starters").map((name) => /** @type {const} */ ([name, read(`playground/starters/${name}`)])),
  ]);
  const examples = workloads.filter((name) => /^[^/]+$|\.yaml$/.test(name));
  const exhibits = [
    runOf("Your own", "isa", "A kernel in gpusim's ISA", "--arch h100 kernel.isa"),
    runOf("Your own", "ptx", "A kernel in PTX", "--arch h100 launch.yaml"),
    ...lessonsOf(read("docs/guide/lessons.md")),
    ...examples.map((name) => {
      const stem = posix.parse(name).name;
      return runOf("Examples", stem, stem, `--arch h100 workloads/${name} --sample-sms 1`);
    }),
  ].map((exhibit) => {
    /** @type {Set<string>} */
    const paths = new Set();
    for (const word of exhibit.command.split(" ")) if (files.has(word)) addWithItsInputs(files, word, paths);
    // A program is opened before its launch file.
    const isLaunch = (/** @type {string} */ path) => Number(path.endsWith(".yaml"));
    return { ...exhibit, paths: [...paths].sort((a, b) => isLaunch(a) - isLaunch(b)) };
  });
  const gpus = namesIn("arch-configs").filter((name) => /^[^/]+\.yaml$/.test(name)).map((name) => {
    const { aliases = [], description } = parse(read(`arch-configs/${name}`));
    return { name: posix.parse(name).name, aliases, description };
  });
  return { exhibits, gpus, files: [...files].map(([path, text]) => ({ path, text })) };
}
