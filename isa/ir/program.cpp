#include "isa/ir/program.hpp"

namespace gpusim::isa {

std::string describe(const Program& program, SourceLocation location) {
  if (location.line == 0 || location.file >= program.files.size()) return "an unknown line";
  return program.files[location.file] + ":" + std::to_string(location.line);
}

}  // namespace gpusim::isa
