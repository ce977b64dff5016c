#include "isa/ir/program.hpp"

#include "isa/support/files.hpp"

namespace gpusim::isa {
namespace {

bool is_known(const Program& program, SourceLocation location) {
  return location.line != 0 && location.file < program.files.size();
}

}  // namespace

std::string describe(const Program& program, SourceLocation location) {
  if (!is_known(program, location)) return "an unknown line";
  return program.files[location.file] + ":" + std::to_string(location.line);
}

InputError error_at(const Program& program, SourceLocation location, std::string_view message) {
  if (!is_known(program, location)) return InputError(std::string(message));
  return error_in_file(program.files[location.file], {location.line}, message);
}

}  // namespace gpusim::isa
