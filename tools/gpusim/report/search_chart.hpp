// A search as SVG: its fastest variants, and what each parameter does to the speed.
#pragma once

#include <string>
#include <vector>

#include "sim/analyse/search.hpp"

namespace gpusim::report {

// Those that have a bar of their own, from the fastest.
std::vector<std::size_t> charted_variants(const sim::Search& search);

std::string search_chart(const sim::Arch& arch, const sim::Search& search);

}  // namespace gpusim::report
