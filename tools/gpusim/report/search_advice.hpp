// A search's recommendation in words: the whole winning setting, and the lines to paste.
#pragma once

#include "sim/analyse/search.hpp"
#include "tools/gpusim/report/advice.hpp"

namespace gpusim::report {

Advice advise(const sim::Arch& arch, const sim::Search& search);

}  // namespace gpusim::report
