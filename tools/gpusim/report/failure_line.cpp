#include "tools/gpusim/report/failure_line.hpp"

#include <sstream>

namespace gpusim::report {

std::string failure_line(const std::string& message) {
  std::istringstream lines(message);
  std::string first;
  std::getline(lines, first);
  if (!first.ends_with(':')) return first;
  std::string cause;
  for (std::string line; std::getline(lines, line);) {
    const bool is_error = line.find("error:") != std::string::npos || line.find(": error") != std::string::npos;
    if (is_error || cause.empty()) cause = line;
    if (is_error) break;
  }
  return cause.empty() ? first : first + " " + cause;
}

}  // namespace gpusim::report
