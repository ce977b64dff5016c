// What the steps of a stage know of one bank's values. Each analysis is made when it is first needed, and serves the
// later steps too, until one of them changes the instructions. No step changes the graph.
#pragma once

#include <optional>
#include <span>

#include "isa/alloc/lifetimes.hpp"
#include "isa/analysis/loops.hpp"

namespace gpusim::isa {

class BankAnalyses {
 public:
  BankAnalyses(const Function& function, Bank bank) : function_(function), bank_(bank), loops_(function) {}

  Bank bank() const { return bank_; }
  const Loops& loops() const { return loops_; }
  const Liveness& liveness();
  const Occurrences& occurrences() { return liveness().occurrences; }
  const Pressure& pressure();
  // A step that changes these must call forget().
  ValueMap<Lifetime>& lifetimes();

  // For a step that has changed instructions or values. What the others have given is then gone.
  void forget();
  // The same for one that has only renumbered values and dropped instructions, which saves a walk of the code.
  void renumber(std::span<const ValueId> numbers, std::span<const Point> dropped);
  // For a step that has replaced the function by the copy that `other` is about.
  void adopt(BankAnalyses& other);

 private:
  const Function& function_;
  Bank bank_;
  const Loops loops_;
  std::optional<Liveness> liveness_;
  std::optional<ValueMap<Lifetime>> lifetimes_;
  std::optional<Pressure> pressure_;
};

}  // namespace gpusim::isa
