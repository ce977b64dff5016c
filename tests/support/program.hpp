// Runs the command line within the test.
#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tools/gpusim/cli/command_line.hpp"

namespace gpusim::cli {

struct Outcome {
  int status;
  std::string out;
  std::string log;
};

inline Outcome gpusim(const std::vector<std::string>& words) {
  std::ostringstream out;
  std::ostringstream log;
  Console console(out, log);
  const int status = run_command_line(words, console);
  return {status, out.str(), log.str()};
}

// Words are split at spaces; @ stands for the folder of test data, and workloads are found from any folder.
inline Outcome gpusim(const std::string& line) {
  std::vector<std::string> words;
  std::istringstream stream(line);
  for (std::string word; stream >> word;) {
    if (word.starts_with("workloads/")) word.insert(0, GPUSIM_SOURCE_DIR "/");
    words.push_back(word[0] == '@' ? GPUSIM_SOURCE_DIR "/tests/data/" + word.substr(1) : word);
  }
  return gpusim(words);
}

inline nlohmann::json as_json(const std::string& line) {
  const Outcome outcome = gpusim(line + " --format json");
  EXPECT_EQ(outcome.status, 0) << outcome.log;
  return nlohmann::json::parse(outcome.out);
}

inline std::string refusal(const std::string& line) {
  const Outcome outcome = gpusim(line);
  EXPECT_EQ(outcome.status, 2) << line;
  EXPECT_EQ(outcome.out, "");
  return outcome.log;
}

}  // namespace gpusim::cli
