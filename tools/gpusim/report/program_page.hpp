// A whole program's report as one HTML file, which has no script. Its frame is page/program.html.
#pragma once

#include <string>

#include "tools/gpusim/report/program_report.hpp"

namespace gpusim::report {

std::string program_page(const ProgramOutcome& outcome);

}  // namespace gpusim::report
