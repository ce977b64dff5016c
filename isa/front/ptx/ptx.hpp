// The PTX front end, described in docs/reference/ptx.md.
#pragma once

#include <string>
#include <string_view>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Throws InputError for text that is not PTX. Instructions that gpusim lacks go to Function::unsupported instead.
// `file` names the text in messages.
Program parse_ptx(std::string_view text, const std::string& file);

}  // namespace gpusim::isa
