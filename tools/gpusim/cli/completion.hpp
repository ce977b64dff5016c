// What may come next on a command line, from the commands' own tables.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace gpusim::cli {

struct Candidate {
  std::string word;
  std::string meaning;
};

struct Completion {
  std::vector<Candidate> candidates;
  bool may_be_file = false;
};

// `words` follow the program's name; the last is the one being typed, and may be empty.
Completion complete(std::span<const std::string> words);

}  // namespace gpusim::cli
