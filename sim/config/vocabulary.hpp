// Each vendor's words for the same things.
#pragma once

#include <string_view>

#include "sim/config/arch.hpp"

namespace gpusim::sim {

struct Words {
  std::string_view wave, block, sm, simd, shared, scratch, vgprs, sgprs;
};

inline const Words& words_of(const Arch& arch) {
  static constexpr Words kNvidia{"warp",          "block",        "SM",        "scheduler",
                                 "shared memory", "local memory", "registers", "uniform registers"};
  static constexpr Words kAmd{"wave", "workgroup", "CU", "SIMD", "LDS", "scratch", "VGPRs", "SGPRs"};
  return arch.vocabulary == Vocabulary::Nvidia ? kNvidia : kAmd;
}

}  // namespace gpusim::sim
