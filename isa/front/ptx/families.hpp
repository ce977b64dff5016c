// The families of PTX instructions. To add an instruction, add a row to its family's table.
#pragma once

#include <string_view>
#include <vector>

#include "isa/front/ptx/lowering.hpp"

namespace gpusim::isa::ptx {

struct Rule {
  std::string_view name;  // the opcode up to its first dot
  void (*lower)(Lowering&);
};
using Rules = std::vector<Rule>;

Rules arithmetic_rules();
Rules bit_rules();
Rules comparison_rules();
Rules control_rules();
Rules matrix_rules();
Rules memory_rules();
Rules move_rules();
Rules synchronisation_rules();
Rules video_rules();
Rules warp_rules();

// None if the name is not that of a special register.
Operand special_register(Lowering& in, std::string_view name);

// What a function does first, and what it does to return.
void enter_function(Lowering& in);
void leave_function(Lowering& in);

// The second half of cp.async.mbarrier.arrive.
void arrive_after_copies(Lowering& in);

// Reads a comparison's suffix; `type` becomes unsigned for lo, ls, hi and hs.
Mode take_comparison(Lowering& in, Type& type);

// The rules for instructions that are one of ours under another name.
template <Opcode Ours>
void lower_directly(Lowering& in) {
  Instruction shape{{Ours, in.take_type()}};
  Operands sources;
  for (std::size_t i = 0; source_type(shape, i) != Type::None; ++i)
    sources.push_back(in.source(i + 1, source_type(shape, i)));
  in.emit_result(shape, std::move(sources));
}

}  // namespace gpusim::isa::ptx
