// Writes the files of a finished study.
#pragma once

#include <exception>

#include "tools/gpusim/study/baseline.hpp"
#include "tools/gpusim/study/results.hpp"

namespace gpusim::study {

struct Publication {
  std::vector<std::string> files;  // in the folder
  std::string tables;              // for a terminal
  std::vector<std::string> notes;  // on what is missing
  // An InputError about the baseline or a view. It is for the caller to throw, after showing the results, which do not
  // depend on it.
  std::exception_ptr mistake;
};

// Normalises the results if there is a baseline, and replaces the folder's rows, means and chart. Throws InputError if
// the rows cannot be written.
Publication publish(Results& results, const Baseline* baseline, const std::filesystem::path& folder, bool makes_tables);

}  // namespace gpusim::study
