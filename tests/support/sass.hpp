// Writes machine code as nvdisasm prints it, for tests that need no toolkit.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

#include "sim/input/argument_option.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {

// An instruction with its control fields, or a label such as ".L_x_0:".
struct SassLine {
  static constexpr std::uint64_t kNoCounter = 7;

  std::string text;
  std::uint64_t stall = 15;
  bool yields = false;
  std::uint64_t write_counter = kNoCounter;
  std::uint64_t read_counter = kNoCounter;
  std::uint64_t wait_mask = 0;
};

struct SassHeader {
  std::string target = "sm_90";
  std::string attributes;  // further records of the kernel's .nv.info
};

// A kernel `k`, whose one parameter is a pointer at c[0x0][0x210].
inline std::string sass_kernel(std::vector<SassLine> lines, const SassHeader& header = {}) {
  lines.insert(lines.end(), {{".L_end:"}, {"BRA `(.L_end)"}});
  std::string text = fmt::format(R"(.target {}
.section .nv.info.k,"",@"SHT_CUDA_INFO"
/*0000*/ .byte 0x04, 0x17, 0x0c, 0x00
/*0004*/ .word 0x00000000, 0x00000000, 0x0021f000
/*0010*/ .byte 0x04, 0x0a, 0x08, 0x00
/*0014*/ .word 0x00000000, 0x00080210
{}
.section .text.k,"ax",@progbits
.sectioninfo @"SHI_REGISTERS=32"
.type k,@function
.other k,@"STO_CUDA_ENTRY STV_DEFAULT"
k:
)",
                                 header.target, header.attributes);
  int offset = 0;
  for (const SassLine& line : lines) {
    const std::uint64_t control =
        line.stall | (line.yields ? 0 : 16) | line.write_counter << 5 | line.read_counter << 8 | line.wait_mask << 11;
    text += line.text.ends_with(':') ? line.text + "\n"
                                     : fmt::format("/*{:04x}*/ {} ; /* 0x0000000000000000 */\n/* {:#018x} */\n",
                                                   16 * offset++, line.text, control << 41);
  }
  return text;
}

// As one block, with a buffer `out` of 64 words.
inline Input from_sass(const std::vector<SassLine>& lines, std::uint32_t threads = 32) {
  const Files files;
  const std::filesystem::path file = files.write("k.sass", sass_kernel(lines));
  return load_input({&file, 1},
                    {.grid = isa::Dim3{1}, .block = isa::Dim3{threads}, .arguments = {parse_argument("out:u32[64]")}});
}

inline const RunOptions kAsBuilt{.max_regs = std::nullopt, .compiler = Compiler::Real};

}  // namespace gpusim::sim::testing
