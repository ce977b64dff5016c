// Values whose registers are tied to one another, at fixed distances, by the tuples that name them.
#pragma once

#include <deque>
#include <vector>

#include "isa/alloc/demand.hpp"
#include "isa/alloc/lifetimes.hpp"
#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

struct Bundle {
  ValueList members;
  SmallVector<Lifetime, 1> cells;  // for each register from its first, when members need it
  int alignment = 1;
  int phase = 0;  // its first register is this much past a multiple of the alignment
  int widest_tuple = 0;
};

// A tuple of two or more values, or one that the calling convention places.
struct TupleSite {
  // In the order of what a copy would cost. All tuples of an instruction that keeps its results count as results.
  enum class Kind : std::uint8_t { Sources, Results, Accumulators };

  Tuple tuple;
  Instruction* instruction = nullptr;
  bool is_written = false;
  Kind kind = Kind::Sources;
  Point point = 0;
  double frequency = 1;
};

// The tuples that a copy would cost most come first: a wgmma's accumulators, other results, then hot ones, then wide
// ones.
std::vector<TupleSite> find_tuples(Function& function, const Stage& stage, BankAnalyses& analyses);

class Bundles {
 public:
  Bundles(const Function& function, const Stage& stage, ValueMap<Lifetime>& lifetimes)
      : stage_(stage), lifetimes_(lifetimes), places_(function) {}

  // anchor() aligns `first` as word `index` of a tuple of that many words, and tie() puts another value at a distance
  // from it. Both give false for what contradicts earlier ties.
  bool anchor(ValueId first, int index, std::size_t words);
  bool tie(ValueId anchored, ValueId value, int distance);

  Bundle& bundle_of(ValueId value);
  int offset_of(ValueId value) { return places_[value].offset; }
  bool is_tied(ValueId value) const { return places_[value].bundle >= 0; }

 private:
  struct Place {
    int bundle = -1;
    int offset = 0;
  };

  bool merge(int into, int from, int shift);

  const Stage& stage_;
  ValueMap<Lifetime>& lifetimes_;
  ValueMap<Place> places_;
  std::deque<Bundle> bundles_;
};

}  // namespace gpusim::isa
