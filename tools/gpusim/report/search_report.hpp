// The report of a search.
#pragma once

#include "sim/analyse/record.hpp"
#include "sim/analyse/search.hpp"
#include "tools/gpusim/report/format.hpp"

namespace gpusim::report {

std::string search_report(Format format, const sim::Arch& arch, const sim::Search& search);
sim::Record search_record(const sim::Arch& arch, const sim::Search& search);

}  // namespace gpusim::report
