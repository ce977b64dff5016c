// A study's results for people to look at. All throw InputError for a field that the study names wrongly.
#pragma once

#include "tools/gpusim/study/results.hpp"

namespace gpusim::study {

// Refuses, before anything runs, what the two below would. `columns` are those of a run.
void check_views(const Study& study, std::vector<std::string> columns);

// Nothing if there are too many rows for a terminal.
std::string results_table(const Results& results);

// As SVG, if the study asks for one.
std::optional<std::string> results_chart(const Results& results);

}  // namespace gpusim::study
