// The engine against the native program: the same text, the same JSON and the same bits in every buffer.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { after, before, test } from "node:test";
import { launchChromium } from "../chromium.js";
import { linkTo, native, Playground, projectFile, ROOT } from "./driver.js";

let browser, playground;
before(async () => (playground = await Playground.open((browser = await launchChromium()))));
after(() => playground.close().finally(() => browser.close()));

async function expectSame(command, files, buffers) {
  const dumps = buffers.map((name) => `${name}.npy`);
  const words = [...command.split(" "), "--format", "json", ...buffers.flatMap((name) => ["--dump", `${name}=${name}.npy`])];
  const expected = native(words, files, dumps);
  assert.equal(expected.status, 0, expected.log);
  await playground.go(linkTo(words.join(" "), files));
  assert.equal(await playground.printed(), expected.out);
  for (const [index, dump] of dumps.entries()) {
    const bytes = await playground.saved(`Save ${dump}`);
    const at = bytes.findIndex((byte, offset) => byte !== expected.written[index][offset]);
    assert.ok(bytes.equals(expected.written[index]), `${dump} differs from byte ${at} on`);
  }
}

const OTHER_GPUS = ["mi100", "gtx1080", "mi300x", "a100", "h100"];

for (const corpus of ["corpus", "hopper"]) {
  const expected = JSON.parse(projectFile(`tests/data/${corpus}/expected.json`));
  readdirSync(`${ROOT}tests/data/${corpus}/small`).forEach((name, index) => {
    const path = `${corpus}/small/${name}`;
    const launch = projectFile(`tests/data/${path}`);
    const program = posix.join(corpus, "small", /^program: (.*)/m.exec(launch)[1]);
    const files = [{ path, text: launch }, { path: program, text: projectFile(`tests/data/${program}`) }];
    const buffers = Object.keys(expected[`small/${name}`]);
    const arch = corpus === "hopper" || /triton|hgemm|texture/.test(name) ? "h100" : OTHER_GPUS[index % OTHER_GPUS.length];
    test(`${path} on ${arch}`, () => expectSame(`run --arch ${arch} ${path}${index % 2 && arch !== "h100" ? " --max-regs 40" : ""}`, files, buffers));
  });
}

// Operands are random bits, with exponents and ends of fractions that are often at their extremes.
function arithmeticKernel(type) {
  const [word, bytes] = type === "f64" ? ["u64", 8] : ["u32", 4];
  const rounded = ["add a, b", "sub a, b", "mul a, b", "mad a, b, c", "div a, b", "rcp a", "sqrt a"];
  const approximate = ["exp2", "log2", "sin", "cos", "tanh", "rsqrt", "rcp", "sqrt"].map((name) => `${name}.approx.f32 a`);
  const forms = [
    ...["rn", "rz", "rm", "rp"].flatMap((rounding) => [
      ...rounded.map((form) => form.replace(" ", `.${rounding}.${type} `)),
      `round.${rounding}.${type} a`,
      `cvt.${rounding}.${type}.${word} a`,
      `cvt.${rounding}.${word}.${type} a`,
    ]),
    ...[`min.${type} a, b`, `max.${type} a, b`, ...(type === "f32" ? approximate : [])],
  ];
  const threads = 1 << 13;
  const top = 8 * bytes;
  const masks = type === "f64" ? ["0x7FF0000000000000", "0x800FFFFFFFFFFFFF"] : ["0x7F800000", "0x807FFFFF"];
  const operand = (name, index) => `
    ${name} = load.global.b${top} [bits + i*${bytes} + ${index * threads * bytes}]
    kind = shr.u32 i, ${3 * index}
    kind = and.b32 kind, 7
    if cmp.eq.u32 kind, 0 { ${name} = or.b${top} ${name}, ${masks[0]} }
    if cmp.eq.u32 kind, 1 { ${name} = and.b${top} ${name}, ${masks[1]} }
    if cmp.eq.u32 kind, 2 { ${name} = and.b${top} ${name}, ${masks[0]} }
    if cmp.ge.u32 kind, 5 { ${name} = load.global.${type} [tame + i*${bytes} + ${index * threads * bytes}] }`;
  return `launch forms {
    grid ${threads / 256}
    block 256
    bits: ${word}[${3 * threads}], init = random, seed = 1
    tame: ${type}[${3 * threads}], init = random, seed = 2, min = -40, max = 40
    out: ${word}[${forms.length * threads}]
}
kernel forms(bits: ptr, tame: ptr, out: ptr) {
    i = mad.u32 %block.x, 256, %thread.x${["a", "b", "c"].map(operand).join("")}
${forms.map((form, index) => `    x = ${form}\n    store.global.b${top} [out + i*${bytes} + ${index * threads * bytes}], x`).join("\n")}
}
`;
}

for (const type of ["f32", "f64"]) {
  test(`${type} arithmetic in every rounding`, () =>
    expectSame("run --arch h100 forms.isa --mode functional", [{ path: "forms.isa", text: arithmeticKernel(type) }], ["out"]));
}

test("every example and starter runs", async () => {
  const ids = await playground.page.$$eval("#exhibit optgroup:not([label=Lessons]) option", (options) => options.map(({ value }) => value));
  assert.ok(ids.length > 8);
  const starters = readdirSync(`${ROOT}playground/starters`).map((path) => ({ path, text: projectFile(`playground/starters/${path}`) }));
  for (const id of ids) {
    await playground.choose(id);
    const words = (await playground.page.inputValue("#command")).split(" ").slice(1);
    assert.equal(await playground.printed(), native(words, starters).out, id);
  }
});
