// What the reports of a search say of each variant.
#pragma once

#include <string>
#include <vector>

#include "sim/analyse/search.hpp"

namespace gpusim::report {

std::string search_title(const sim::Arch& arch, const sim::Search& search);
// Of the variants that ran, the best first.
std::vector<const sim::Result*> results_of(const sim::Search& search);

// The names of the parameters that vary, or of all if none does.
std::vector<std::string> varied_parameters(const sim::Search& search);
// "-" if the variant has no such parameter.
std::string parameter_of(const sim::Variant& variant, const std::string& parameter);
// "block=128, TILE=4".
std::string variant_name(const sim::Search& search, std::size_t index);

// "best", "tie", "dropped", "wrong", "failed" or nothing. A merged variant has its twin's, but is only a tie of the
// best.
std::string_view verdict_of(const sim::Search& search, std::size_t index);
// One line on why it is not the best; none for that and its ties.
std::string why_not_best(const sim::Arch& arch, const sim::Search& search, std::size_t index);

}  // namespace gpusim::report
