// A sweep's recommendation in words: the winner, why it wins, and the line to paste.
#pragma once

#include <string>
#include <vector>

#include "sim/analyse/sweep.hpp"
#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/report/paste_lines.hpp"

namespace gpusim::report {

struct Advice {
  std::string verdict;
  std::vector<std::string> reasons;  // whole sentences
  std::vector<PasteLine> paste;
  std::string warning;  // that the build with no cap cannot launch; it is said first
};

Advice advise(const sim::Arch& arch, const sim::Sweep& sweep);

Record advice_record(const Advice& advice);

}  // namespace gpusim::report
