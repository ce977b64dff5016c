// The chart of a study. Both functions throw InputError for what the study asks wrongly.
#pragma once

#include "tools/gpusim/study/means.hpp"

namespace gpusim::study {

// Refuses, before anything runs, what study_chart would. `columns` are all that the rows will have.
void check_chart(const Study& study, const std::vector<std::string>& columns, const Baseline* baseline,
                 const std::vector<Metric>& metrics);

// As SVG, if the study asks for one. The last two are null if it has no baseline.
std::optional<std::string> study_chart(const Results& results, const Baseline* baseline, const Means* means);

}  // namespace gpusim::study
