// The licences of the libraries that the site carries, which have to go with every copy.
import { readdirSync, readFileSync } from "node:fs";
import { execFileSync } from "node:child_process";

const ENGINE_HEADERS = ["boost/version.hpp", "fmt/core.h", "nlohmann/json.hpp", "spdlog/spdlog.h", "unicode/utf8.h", "xxhash.h", "yaml-cpp/yaml.h"];

/** @param {string[]} inputs the files that went into the bundles @param {string} emscripten the folder of its sources */
export function licences(inputs, emscripten) {
  const npm = [...new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []))].sort();
  const debian = ENGINE_HEADERS.map((header) => execFileSync("dpkg-query", ["--search", `/usr/include/${header}`], { encoding: "utf8" }).split(":")[0]);
  const files = [
    ["gpusim", "LICENSE"],
    ["Emscripten", `${emscripten}/LICENSE`],
    ["musl", `${emscripten}/system/lib/libc/musl/COPYRIGHT`],
    ["libc++", `${emscripten}/system/lib/libcxx/LICENSE.TXT`],
    ...debian.map((name) => [name, `/usr/share/doc/${name}/copyright`]),
    ...npm.flatMap((folder) =>
      readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name)).map((name) => [folder.replace(/.*node_modules\//, ""), `${folder}/${name}`])),
  ];
  return files.map(([name, file]) => `==== ${name} ====\n\n${readFileSync(file, "utf8")}`).join("\n");
}
