// What a sweep tells its reader: the winner, why it wins, and the line to paste.
#pragma once

#include <string>
#include <vector>

#include "sim/analyse/sweep.hpp"
#include "tools/gpusim/report/record.hpp"

namespace gpusim::report {

// Whether the grid has a block for every place that the build leaves for one.
bool fills_the_gpu(const sim::Arch& arch, const sim::Result& result);

struct PasteLine {
  std::string tool;
  std::string text;
};

struct Advice {
  std::string verdict;
  std::vector<std::string> reasons;  // whole sentences
  std::vector<PasteLine> paste;
};

Advice advise(const sim::Arch& arch, const sim::Sweep& sweep);

Record advice_record(const Advice& advice);

// How to ask the vendor's compiler for the point's budgets and constants.
std::vector<PasteLine> paste_lines(const sim::Arch& arch, const sim::SweepPoint& point);

}  // namespace gpusim::report
