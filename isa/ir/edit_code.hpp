// Adding instructions to a block and dropping them, in one walk.
#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

// Calls edit(instruction, ahead) for each instruction in turn. That may change it, may append to `ahead` what is to go
// before it, and gives whether it stays. The block is edited in place until it has gained more than it lost.
template <class Edit>
void edit_code(std::vector<Instruction>& code, const Edit& edit) {
  std::vector<Instruction> grown;
  auto next = code.begin();
  auto end = code.begin();  // of those that have stayed
  bool stays = false;
  for (; next != code.end(); ++next) {
    stays = edit(*next, grown);
    if (!grown.empty()) {
      if (std::ssize(grown) > next - end + (stays ? 0 : 1)) break;
      end = std::move(grown.begin(), grown.end(), end);
      grown.clear();
    }
    if (stays && end++ != next) end[-1] = std::move(*next);
  }
  if (grown.empty()) return void(code.erase(end, code.end()));

  grown.reserve(grown.size() + code.size() + code.size() / 2);
  grown.insert(grown.begin(), std::move_iterator(code.begin()), std::move_iterator(end));
  if (stays) grown.push_back(std::move(*next));
  while (++next != code.end()) {
    if (edit(*next, grown)) grown.push_back(std::move(*next));
  }
  code = std::move(grown);
}

}  // namespace gpusim::isa
