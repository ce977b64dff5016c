// Disjoint sets of values.
#pragma once

#include <boost/pending/disjoint_sets.hpp>

#include "isa/ir/operand.hpp"

namespace gpusim::isa {

class ValueSets {
 public:
  explicit ValueSets(std::size_t values) : sets_(values) {}

  ValueId find(ValueId value) { return static_cast<ValueId>(sets_.find_set(std::size_t{index_of(value)})); }
  ValueId join(ValueId a, ValueId b) {
    sets_.union_set(std::size_t{index_of(a)}, std::size_t{index_of(b)});
    return find(a);
  }

 private:
  boost::disjoint_sets_with_storage<> sets_;
};

}  // namespace gpusim::isa
