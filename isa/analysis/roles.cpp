#include "isa/analysis/roles.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace gpusim::isa {
namespace {

int budget_after(const Block& block, int budget) {
  for (const Instruction& instruction : block.instructions) {
    if (sets_budget(instruction)) budget = static_cast<int>(instruction.sources[0].bits);
  }
  return budget;
}

// In a vendor's code, what follows such an exit is another part of the kernel.
bool always_exits(const Instruction& instruction) {
  return instruction.imported && instruction.opcode == Opcode::Exit && instruction.guard.is_none() &&
         instruction.sources[0] == Operand::boolean(true);
}

// Visits `role`, and each instruction that may be reached under its budget, with whether it is one of those.
void for_each_reached(const Function& function, const Instruction* role,
                      const std::function<void(const Instruction&, bool)>& visit) {
  BlockMap<bool> holds_at_entry(function.blocks.size());
  holds_at_entry[kEntryBlock] = role == nullptr;
  const auto walk = [&](BlockId id, bool visits) {
    bool holds = holds_at_entry[id];
    for (const Instruction& instruction : function.blocks[id].instructions) {
      if (visits && (holds || &instruction == role)) visit(instruction, holds);
      if (sets_budget(instruction)) holds = &instruction == role;
      if (always_exits(instruction)) holds = false;
    }
    return holds;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (const BlockId id : function.blocks.ids()) {
      if (!walk(id, false)) continue;
      for (const BlockId next : function.blocks[id].successors) {
        changed |= !holds_at_entry[next] && next <= id;
        holds_at_entry[next] = true;
      }
    }
  }
  for (const BlockId id : function.blocks.ids()) walk(id, true);
}

}  // namespace

BlockMap<int> find_entry_budgets(const Function& function, int at_launch) {
  BlockMap<int> budgets(function.blocks.size(), std::numeric_limits<int>::max());
  budgets[kEntryBlock] = at_launch;
  for (bool changed = true; std::exchange(changed, false);) {
    for (const BlockId id : function.blocks.ids()) {
      const int budget = budget_after(function.blocks[id], budgets[id]);
      for (const BlockId next : function.blocks[id].successors)
        changed |= budget < std::exchange(budgets[next], std::min(budget, budgets[next])) && next <= id;
    }
  }
  return budgets;
}

BlockMap<int> find_exit_budgets(const Function& function, int at_launch) {
  if (function.roles.empty()) return BlockMap<int>(function.blocks.size(), at_launch);
  BlockMap<int> budgets = find_entry_budgets(function, at_launch);
  for (const BlockId id : function.blocks.ids()) budgets[id] = budget_after(function.blocks[id], budgets[id]);
  return budgets;
}

void for_each_under_budget(const Function& function, const Instruction* role,
                           const std::function<void(const Instruction&)>& visit) {
  for_each_reached(function, role, [&](const Instruction& one, bool) {
    if (!sets_budget(one) || &one == role) visit(one);
  });
}

void for_each_next_role(const Function& function, const Instruction* role,
                        const std::function<void(const Instruction&)>& visit) {
  for_each_reached(function, role, [&](const Instruction& one, bool is_under_budget) {
    if (sets_budget(one) && is_under_budget) visit(one);
  });
}

}  // namespace gpusim::isa
