// The user's source, for reports that quote it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::report {

// "file:line", without the folder.
std::string place(const isa::Program& program, isa::SourceLocation location);

class SourceLines {
 public:
  explicit SourceLines(const isa::Program& program) : program_(program) {}

  // Empty if the file is not at hand, as is usual for PTX that was compiled elsewhere.
  std::string at(isa::SourceLocation location);
  // The files that at() could not read, as the program names them.
  std::vector<std::string> missing() const;

 private:
  const isa::Program& program_;
  std::map<std::uint32_t, std::vector<std::string>> files_;
};

}  // namespace gpusim::report
