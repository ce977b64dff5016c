// The report as one HTML file that needs nothing else. The page itself is in page/.
#pragma once

#include "sim/analyse/search.hpp"
#include "sim/analyse/sweep.hpp"

namespace gpusim::report {

inline constexpr std::size_t kMostPagePoints = 64;

std::string run_page(const sim::Arch& arch, const sim::Result& result, const sim::Profile& profile);

// Every point must have a profile.
std::string sweep_page(const sim::Arch& arch, const sim::Sweep& sweep);
std::string search_page(const sim::Arch& arch, const sim::Search& search);

}  // namespace gpusim::report
