// An error's message where there is room for one line.
#pragma once

#include <string>

namespace gpusim::report {

// The first line; where that only introduces a compiler's output, with the first error in it.
std::string failure_line(const std::string& message);

}  // namespace gpusim::report
