// What the checker knows at one point of the code: sets of locations and values that hold the same word for the lane
// that it follows.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <utility>
#include <vector>

namespace gpusim::isa {

struct Symbol {
  enum class Kind : std::uint8_t {
    // Places in the machine.
    Register,
    SpillLane,  // one lane of a vector register, which holds a spilled scalar
    FrameWord,
    SharedWord,
    // A value of the reference.
    Value,
    // These never change.
    Immediate,
    Constant,
    Special,
    CallersRegister,
    LaneBit,  // a mask in which the lane is parked
  };
  Kind kind = Kind::Value;
  std::uint32_t group = 0;  // a bank, the vector register of a SpillLane, or a memory space
  std::uint64_t index = 0;
  auto operator<=>(const Symbol&) const = default;
};

class Equalities {
 public:
  using Set = std::uint32_t;

  // The set that it is in, a new one if need be.
  Set set_of(const Symbol& symbol) {
    const auto entry = place_of(symbol);
    return entry != sets_.end() && entry->first == symbol ? entry->second
                                                          : sets_.emplace(entry, symbol, count_++)->second;
  }
  Set new_set() { return count_++; }
  void put(const Symbol& symbol, Set set) {
    set_of(symbol);
    place_of(symbol)->second = set;
  }
  void forget(const Symbol& symbol) { forget_range(symbol, {symbol.kind, symbol.group, symbol.index + 1}); }
  template <class Predicate>
  void forget_if(const Predicate& predicate) {
    std::erase_if(sets_, [&](const Entry& entry) { return predicate(entry.first); });
  }
  void forget_range(const Symbol& first, const Symbol& end) { sets_.erase(place_of(first), place_of(end)); }
  bool are_equal(const Symbol& a, const Symbol& b) { return set_of(a) == set_of(b); }

  // Drops what says nothing, and numbers the sets in order so that equal knowledge compares equal.
  void normalise();
  // Keeps what both know. Gives whether that is less than this knew.
  bool intersect(const Equalities& other);

 private:
  using Entry = std::pair<Symbol, Set>;

  std::vector<Entry>::iterator place_of(const Symbol& symbol) {
    return std::ranges::lower_bound(sets_, symbol, {}, &Entry::first);
  }

  std::vector<Entry> sets_;  // sorted; the checker copies and compares these far more often than it changes them
  Set count_ = 0;
};

}  // namespace gpusim::isa
