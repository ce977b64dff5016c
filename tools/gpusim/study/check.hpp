// Finds the mistakes in a study before any of it runs.
#pragma once

#include "tools/gpusim/study/study_file.hpp"

namespace gpusim::study {

// Throws InputError, at its place in the file, for a value or a name that is wrong whatever it is combined with. What
// fails only in some combinations is left to become a row.
void check_study(const Study& study);

}  // namespace gpusim::study
