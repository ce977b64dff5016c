// The checker's own record of the wgmmas that one lane has in flight, in allocated code.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

class WgmmaWatch {
 public:
  // A vector register in flight that the instruction must not touch as it does, if there is one.
  std::optional<std::uint32_t> touched_by(const Instruction& instruction) const;
  void step(const Instruction& instruction);
  // Adds what another path has in flight, and gives whether that was anything.
  bool merge(const WgmmaWatch& other);

 private:
  std::map<const Instruction*, std::uint64_t> commits_since_;  // by wgmma
};

}  // namespace gpusim::isa
