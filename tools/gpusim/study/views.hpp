// A study's results as tables for people. All throw InputError for a field that the study names wrongly.
#pragma once

#include "tools/gpusim/study/means.hpp"

namespace gpusim::study {

// Refuses, before anything runs, what the tables and the chart would. `columns` are those of a run, and `baseline` is
// null if the study has none.
void check_views(const Study& study, std::vector<std::string> columns, const Baseline* baseline);

// Each is empty if there are too many rows for a terminal.
std::string results_table(const Results& results, const std::vector<Metric>& metrics);
std::string means_table(const Means& means, const Baseline& baseline);

}  // namespace gpusim::study
