// Disjoint sets of values.
#pragma once

#include <boost/pending/disjoint_sets.hpp>
#include <cstdint>
#include <numeric>
#include <vector>

#include "isa/ir/operand.hpp"

namespace gpusim::isa {

class ValueSets {
 public:
  explicit ValueSets(std::size_t values) : ranks_(values), parents_(values) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  ValueId find(ValueId value) { return ValueId{sets().find_set(index_of(value))}; }
  ValueId join(ValueId a, ValueId b) {
    sets().union_set(index_of(a), index_of(b));
    return find(a);
  }

 private:
  // Boost's own storage takes 16 bytes for each value.
  boost::disjoint_sets<std::uint8_t*, std::uint32_t*> sets() { return {ranks_.data(), parents_.data()}; }

  std::vector<std::uint8_t> ranks_;
  std::vector<std::uint32_t> parents_;
};

}  // namespace gpusim::isa
