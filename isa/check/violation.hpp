// What the verifier's rules find.
#pragma once

#include <optional>
#include <string>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

struct Violation {
  std::string rule;  // in words
  BlockId block = kEntryBlock;
  const Instruction* instruction = nullptr;  // if one is to blame, and is sound enough to be printed
};

// The first violation, if there is any.
using Verdict = std::optional<Violation>;

}  // namespace gpusim::isa
