// Imported instructions in the order of the code, before they are divided into blocks.
#pragma once

#include <cstddef>
#include <vector>

#include "isa/ir/imported.hpp"

namespace gpusim::isa::sass {

struct ListedInstruction {
  Instruction instruction;  // `imported` is set last, since the analyses still add to it
  Imported imported;
  std::vector<std::size_t> targets;  // of a branch or a call; the first is that of a Jump or a Branch
  bool continues = true;
  bool has_label = false;
};

using Listing = std::vector<ListedInstruction>;

}  // namespace gpusim::isa::sass
