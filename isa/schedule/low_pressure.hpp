// Orders of a region that need few registers.
#pragma once

#include "isa/schedule/region.hpp"

namespace gpusim::isa {

// Each keeps to `base`, but moves an instruction as late, or as early, as it can go wherever that frees registers.
Order sink_to_uses(const Region& region, const Order& base);
Order raise_last_uses(const Region& region, const Order& base);

// Source order, but with side work left until something needs it. The greedy orders move one node at a time, and so
// leave alone a tree of addresses or masks whose branches share a source.
Order defer_side_work(const Region& region);

}  // namespace gpusim::isa
