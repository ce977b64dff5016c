#include "sim/config/field_override.hpp"

#include <fmt/format.h>

#include "isa/support/error.hpp"

namespace gpusim::sim {

void refuse_field_override(std::string_view written) {
  throw InputError(fmt::format("{} {}: expected KEY=VALUE, such as l2.latency=300", kOverrideOption, written));
}

FieldOverride parse_field_override(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals == 0) refuse_field_override(assignment);
  return {std::string(assignment.substr(0, equals)), std::string(assignment.substr(equals + 1))};
}

}  // namespace gpusim::sim
