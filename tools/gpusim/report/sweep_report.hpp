// The report of a sweep.
#pragma once

#include "sim/analyse/recommendation.hpp"
#include "sim/analyse/record.hpp"
#include "sim/analyse/sweep.hpp"
#include "tools/gpusim/report/format.hpp"

namespace gpusim::report {

std::string sweep_report(Format format, const sim::Arch& arch, const sim::Sweep& sweep);
sim::Record sweep_record(const sim::Arch& arch, const sim::Sweep& sweep);

// What tables and charts show: the verdict, or "advised" and "unsure" for the two builds that are worth timing.
std::string_view mark_of(const sim::Sweep& sweep, std::size_t point, const sim::Recommendation& recommended);
// "best", "tie", "failed" or nothing.
std::string_view verdict_of(const sim::Sweep& sweep, std::size_t point);

std::string sweep_title(const sim::Arch& arch, const sim::Sweep& sweep);

// The compiler, with the flags that all the points share.
std::string sweep_compiler(const sim::Sweep& sweep);

// How far to trust the times.
std::string sweep_provenance(const sim::Arch& arch, const sim::Sweep& sweep);

}  // namespace gpusim::report
