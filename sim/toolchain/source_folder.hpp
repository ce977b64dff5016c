// A scratch folder in which a compiler sees a user's source, and nothing whose name a shell would act on.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "sim/toolchain/compile_source.hpp"
#include "sim/toolchain/process.hpp"

namespace gpusim::sim {

using Command = std::vector<std::string>;

// The file and the options must outlive it.
class SourceFolder {
 public:
  // Holds the decoded source as kernel.cu, since the compiler may not read UTF-16, and a folder `include`.
  SourceFolder(const std::filesystem::path& file, const SourceOptions& options);

  std::string path(std::string_view name) const { return (folder_.path() / name).string(); }
  const std::string& text() const { return text_; }

  // The user's macros that are not among the flags.
  std::string macros() const;

  // Adds the folders, the output, the source and the user's flags.
  // nvcc and hipcc hand their arguments to a shell. Throws an InputError that holds the compiler's messages.
  void run(Command command, const std::string& output) const;

  std::string restore_paths(std::string text, bool in_quotes) const;
  // Has clang give __FILE__ the user's paths. It folds a string's length into code, so that cannot be restored later.
  std::vector<std::string> macro_prefix_maps() const;

 private:
  const std::filesystem::path& file_;
  const SourceOptions& options_;
  std::string text_;
  TemporaryFolder folder_;
  std::vector<std::pair<std::string, std::string>> links_;  // to the user's folders, and their own paths
};

}  // namespace gpusim::sim
