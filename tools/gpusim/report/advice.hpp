// A sweep's recommendation in words: the winner, why it wins, and the line to paste.
#pragma once

#include <cstddef>
#include <optional>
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
  // As in sim::Recommendation; `trial` builds the challenger.
  std::size_t point = 0;
  std::optional<std::size_t> challenger;
  std::vector<PasteLine> trial;
};

Advice advise(const sim::Arch& arch, const sim::Sweep& sweep);

// Of a point's speed-up, such as "1.02-1.09x", or nothing.
std::string likely_range(const sim::Sweep& sweep, std::size_t point);

Record advice_record(const Advice& advice);
// All but the warning.
std::string advice_text(const Advice& advice);

}  // namespace gpusim::report
