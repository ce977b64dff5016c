// The report of a sweep.
#pragma once

#include "sim/analyse/recommendation.hpp"
#include "sim/analyse/record.hpp"
#include "sim/analyse/sweep.hpp"
#include "tools/gpusim/report/format.hpp"

namespace gpusim::report {

std::string sweep_report(Format format, const sim::Arch& arch, const sim::Sweep& sweep);
sim::Record sweep_record(const sim::Arch& arch, const sim::Sweep& sweep);

// What tables and charts show: the verdict, "stopped", or "advised" and "unsure" for the two builds that are worth
// timing.
std::string_view mark_of(const sim::Sweep& sweep, std::size_t point, const sim::Recommendation& recommended);
// "best", "tie", "failed" or nothing.
std::string_view verdict_of(const sim::Sweep& sweep, std::size_t point);

std::string sweep_title(const sim::Arch& arch, const sim::Sweep& sweep);

// Of the points that ran, after the baseline's.
std::vector<const sim::Result*> results_of(const sim::Sweep& sweep);

// The first one's compiler, with the flags that all share.
std::string shared_compiler(std::span<const sim::Result* const> results);

// How far to trust the times.
std::string provenance_of(const sim::Arch& arch, std::span<const sim::Result* const> results);

}  // namespace gpusim::report
