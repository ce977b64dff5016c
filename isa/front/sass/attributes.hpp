// What a cubin tells the driver of a function: the records of its .nv.info sections.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "isa/front/sass/disassembly.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa::sass {

struct Attributes {
  std::vector<Parameter> parameters;
  std::uint32_t parameter_start = 0;  // in constant bank 0
  Directives directives;
  std::uint32_t registers = 0;
  std::uint32_t frame_bytes = 0;
  std::uint32_t stack_bytes = 0;  // with its callees' frames; no more than `frame_bytes` if that is unknown
  std::uint32_t barriers = 0;
  std::set<std::uint32_t> spill_offsets;   // of the instructions that the compiler marked as spills and reloads
  std::set<std::uint32_t> mbarrier_tests;  // the offsets of those that it marked as an mbarrier.test_wait
};

// Throws InputError.
Attributes attributes_of(const Disassembly& module, const std::string& function);

}  // namespace gpusim::isa::sass
