// What the playground reads by itself: links, command lines, the engine's log and the lessons. The fuzzing is seeded.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { lessonsOf } from "../../../playground/build/catalogue.js";
import { importSource, native, projectFile } from "./driver.js";

const { fragmentOf, stateOf, MOST_STATE_BYTES } = await importSource("link.ts");
const { FRESH_CALCULATOR } = await importSource("state.ts");
const { problemsIn } = await importSource("problems.ts");
const command = await importSource("command.ts");

const TRIALS = Number(process.env.GPUSIM_FUZZ_TRIALS ?? 2000);
let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
function mutated(text) {
  const pieces = ["", "\n", "'", '"', "\\", "-", "--", "=", ":", "%", " ", "A", "9", "é", "😀", "{", "]", "null", "\0"];
  for (let edits = 1 + below(3); edits > 0; --edits) {
    const at = below(text.length + 1);
    text = text.slice(0, at) + pieces[below(pieces.length)] + text.slice(at + below(3));
  }
  return text;
}

const files = [{ path: "lib/k.isa", text: "# größe 😀 </script>\nkernel" }];
const bench = { exhibit: "isa", command: "gpusim run k.isa", files, open: "lib/k.isa", point: 2, budget: 64 };
const state = { page: "kernel", bench, calculator: FRESH_CALCULATOR };
const packed = (json) => `#v1=${gzipSync(json).toString("base64url")}`;

test("a link gives back its state, even as a mail program passes it on", () => {
  const link = fragmentOf(state);
  for (const form of [link, `${link}).`, `${link.slice(0, 70)}%0A${link.slice(70)}`]) assert.deepEqual(stateOf(form), state);
});

test("a link of version 1 opens", () => {
  assert.deepEqual(stateOf(projectFile("tests/data/playground_link.txt")), state);
  assert.throws(() => stateOf("#v2=abc"), /later version/);
});

test("a damaged link is refused, and never gives another state", () => {
  const link = fragmentOf(state);
  for (let trial = 0; trial < TRIALS; ++trial) {
    const damaged = trial < link.length ? link.slice(4, trial) : mutated(link.slice(4));
    let read = state;
    try {
      read = stateOf(`#v1=${damaged}`);
    } catch (error) {
      assert.match(error.message, /cut short or damaged/);
    }
    assert.deepEqual(read, state);
  }
});

test("a link with other JSON is refused, or gives a state that a link can carry again", () => {
  for (let trial = 0; trial < TRIALS; ++trial) {
    let read = state;
    try {
      read = stateOf(packed(mutated(JSON.stringify(state))));
    } catch (error) {
      assert.match(error.message, /cut short or damaged/);
    }
    assert.deepEqual(stateOf(fragmentOf(read)), read);
  }
});

test("a state past the limit has no link, and a link past it is refused", () => {
  const large = { ...state, bench: { ...bench, command: "x".repeat(MOST_STATE_BYTES) } };
  assert.equal(fragmentOf(large), undefined);
  assert.throws(() => stateOf(packed(JSON.stringify(large))), /damaged/);
});

test("the slider runs one point, however its options were spelt", () => {
  const words = command.wordsOf("$ build/gpusim Sweep -ah100 k.isa -DN=1,2 --define=M=3:9 -D K=4 --maxrregcount 32,64 --time-all --svg 'a b.svg'");
  assert.equal(command.optionOf(words, "arch"), "h100");
  assert.equal(
    command.commandOf(command.runAtBudget(words, { define: { N: 2, M: 5 }, block: [32, 4, 1] }, 48)),
    "gpusim run -ah100 k.isa -D K=4 -D N=2 -D M=5 --block 32,4,1 --max-regs 48",
  );
  assert.deepEqual(command.wordsOf("gpusim --arch toy k.isa"), ["run", "--arch", "toy", "k.isa"]);
});

test("the options that only one of run and sweep takes are known", () => {
  const optionsOf = (name) => [...native([name, "--help"]).out.matchAll(/^ {2}(?:-\w, )?--([\w-]+)/gm)].map((match) => match[1]);
  const [run, sweep] = [optionsOf("run"), optionsOf("sweep")];
  assert.deepEqual(command.ONLY_OF_RUN.toSorted(), run.filter((name) => !sweep.includes(name)).sort());
  assert.deepEqual(command.ONLY_OF_SWEEP.toSorted(), sweep.filter((name) => !run.includes(name)).sort());
});

test("rewriting a command keeps its words", () => {
  for (let trial = 0; trial < TRIALS; ++trial) {
    let words;
    try {
      words = command.wordsOf(mutated("gpusim sweep --arch h100 'my kernel.isa' -D N=1,2 --max-regs=32"));
    } catch (error) {
      assert.match(error.message, /EOF/);
      continue;
    }
    const changed = command.sweepOfBudgets(command.withOption(words, "arch", "toy"), {});
    assert.deepEqual(command.wordsOf(command.commandOf(changed)), changed);
  }
});

test("the log's places are found, and nothing else is taken for one", () => {
  const log = "gpusim: note: no place\ngpusim: error: k.isa:2:7: no such value\n    other.isa:1:1: quoted\n";
  assert.deepEqual(problemsIn(log, files), [{ path: "lib/k.isa", line: 2, column: 7, message: "no such value", isError: true }]);
  for (let trial = 0; trial < TRIALS; ++trial) {
    for (const { path, line } of problemsIn(mutated(log), files)) assert.ok(path === "lib/k.isa" && Number.isInteger(line));
  }
});

test("a lesson that lacks a part stops the build", () => {
  const course = projectFile("docs/guide/lessons.md").split(/^(?=## 3)/m)[0];
  assert.throws(() => lessonsOf(course.replace("**Exercise.**", "")), /"1\. The cliff.*" needs/);
  for (let trial = 0; trial < TRIALS / 10; ++trial) {
    try {
      for (const { html } of lessonsOf(mutated(course))) assert.match(html, /Exercise/);
    } catch (error) {
      assert.match(error.message, /^lessons\.md: /);
    }
  }
});
