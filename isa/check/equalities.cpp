#include "isa/check/equalities.hpp"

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
  // For each of our sets, the new set for each of theirs that it meets.
  std::vector<std::vector<std::pair<Set, Set>>> meetings(count_);
  auto theirs = other.sets_.begin();
  for (const auto& [symbol, set] : sets_) {
    while (theirs != other.sets_.end() && theirs->first < symbol) ++theirs;
    if (theirs == other.sets_.end() || theirs->first != symbol) continue;
    std::vector<std::pair<Set, Set>>& met = meetings[set];
    const auto known = std::ranges::find(met, theirs->second, &std::pair<Set, Set>::first);
    both.sets_.emplace_back(
        symbol, known != met.end() ? known->second : met.emplace_back(theirs->second, both.new_set()).second);
  }
  both.normalise();
  const bool changed = both.sets_ != sets_;
  *this = std::move(both);
  return changed;
}

}  // namespace gpusim::isa
