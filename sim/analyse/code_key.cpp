#include "sim/analyse/code_key.hpp"

#include <fmt/format.h>

#include "isa/front/text/printer.hpp"

namespace gpusim::sim {

// The digest of machine code leaves out the module's data.
std::string code_key(const Build& build) {
  const isa::Program& program = build.compiled.program;
  std::string text =
      fmt::format("{} {} {};", build.usage.vgprs, build.usage.shared_bytes, build.occupancy.blocks_per_sm);
  if (build.is_real()) {
    text += std::to_string(build.code_digest.value());
  } else {
    for (const isa::Function& function : program.functions) text += isa::print_function(program, function);
  }
  for (const isa::Variable& variable : program.variables) {
    text += fmt::format(";{} {} ", variable.address, variable.bytes);
    text.append(variable.initial.begin(), variable.initial.end());
  }
  return long_digest_of(text);
}

}  // namespace gpusim::sim
