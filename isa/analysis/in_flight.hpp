// Which wgmmas may be in flight where. The analysis follows instructions, not registers, so it serves every form.
#pragma once

#include <utility>
#include <vector>

#include "isa/analysis/occurrences.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa {

bool has_wgmma(const Function& function);
bool has_wgmma(const Occurrences& occurrences);

// The sources that a wgmma goes on reading after its issue, but for c: its fragment of a, and its metadata.
std::vector<Operand> late_sources(const Instruction& product);

// The values that some wgmma writes, or reads after its issue.
ValueMap<bool> find_wgmma_operands(const Function& function);

// Only those that one writes.
ValueMap<bool> find_wgmma_results(const Function& function);

// The results of wgmmas, and whatever an instruction that `passes_on` makes of them.
ValueMap<bool> follow_accumulators(const Function& function, bool (*passes_on)(const Instruction&));

// A wgmma's age is the number of commits since its issue.
bool closes_group(const Instruction& instruction);
// Whether the instruction leaves a wgmma of that age complete. A call does, since the compiler waits before it.
bool completes(const Instruction& instruction, int age);

class InFlight {
 public:
  struct Product {
    const Instruction* instruction = nullptr;
    BlockId block = kNoBlock;
    int age = 0;  // the least over all paths
  };

  // Moves past the instruction, and gives the wgmmas that it completes.
  std::vector<Product> step(const Instruction& instruction, BlockId block);
  // Adds what another path brings, and gives whether that was anything.
  bool merge(const InFlight& other);

  const std::vector<Product>& products() const { return products_; }

 private:
  bool add(const Product& product);

  std::vector<Product> products_;
};

// The state at each block's entry, for a State with step() and merge() as those of InFlight.
template <class State>
BlockMap<State> flow_forward(const Function& function) {
  BlockMap<State> at_entry(function.blocks.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (const BlockId id : function.blocks.ids()) {
      State state = at_entry[id];
      for (const Instruction& instruction : function.blocks[id].instructions) state.step(instruction, id);
      for (const BlockId next : function.blocks[id].successors) changed |= at_entry[next].merge(state) && next <= id;
    }
  }
  return at_entry;
}

}  // namespace gpusim::isa
