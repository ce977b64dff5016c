#include "isa/alloc/equalities.hpp"

#include <vector>

namespace gpusim::isa {

void Equalities::normalise() {
  constexpr Set kUnnumbered = ~Set{0};
  std::vector<int> members(count_);
  std::vector<bool> is_reachable(count_);
  for (const auto& [symbol, set] : sets_) {
    ++members[set];
    if (symbol.kind != Symbol::Kind::Value) is_reachable[set] = true;
  }
  std::erase_if(sets_, [&](const auto& entry) { return members[entry.second] < 2 || !is_reachable[entry.second]; });
  std::vector<Set> numbers(count_, kUnnumbered);
  count_ = 0;
  for (auto& [symbol, set] : sets_) {
    if (numbers[set] == kUnnumbered) numbers[set] = count_++;
    set = numbers[set];
  }
}

bool Equalities::intersect(const Equalities& other) {
  Equalities both;
  std::map<std::pair<Set, Set>, Set> numbers;
  for (const auto& [symbol, set] : sets_) {
    const auto theirs = other.sets_.find(symbol);
    if (theirs == other.sets_.end()) continue;
    both.sets_.emplace_hint(both.sets_.end(), symbol, numbers.emplace(std::pair(set, theirs->second), numbers.size()).first->second);
  }
  both.count_ = numbers.size();
  both.normalise();
  const bool changed = both.sets_ != sets_;
  *this = std::move(both);
  return changed;
}

}  // namespace gpusim::isa
