// How a PTX opcode is lowered. Each family of instructions has a table of rules, and ptx.cpp lists the families.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "isa/front/ptx/lowering.hpp"

namespace gpusim::isa::ptx {

struct Rule {
  std::string_view name;  // the opcode up to its first dot
  void (*lower)(Lowering&);
};
using Rules = std::vector<Rule>;

// Lowers an instruction that is one of ours under another name.
template <Opcode Ours>
void lower_directly(Lowering& in) {
  Instruction shape{{Ours, in.take_type()}};
  Operands sources;
  for (std::size_t i = 0; source_type(shape, i) != Type::None; ++i)
    sources.push_back(in.source(i + 1, source_type(shape, i)));
  in.emit_result(shape, sources);
}

}  // namespace gpusim::isa::ptx
