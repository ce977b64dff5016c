// Every read and write of some of a function's values, in order. Instructions are large and scattered, so analyses walk
// this list in their place.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "isa/ir/values.hpp"

namespace gpusim::isa {

using ValueFilter = std::function<bool(ValueId)>;

// One axis for the whole function: instruction k reads at point 2k and writes at 2k + 1.
using Point = std::uint32_t;

struct Occurrence {
  Point point = 0;
  ValueId value{};

  bool is_write() const { return point % 2 == 1; }
};

class Occurrences {
 public:
  Occurrences(const Function& function, const ValueFilter& tracked);

  // Without the sources of phis.
  std::span<const Occurrence> in(BlockId block) const {
    return {all_.data() + firsts_[block], all_.data() + firsts_[next_block(block)]};
  }
  // The sources of phis, each with the predecessor at whose end it is read.
  const std::vector<std::pair<BlockId, ValueId>>& phi_sources() const { return phi_sources_; }

  Point start_of(BlockId block) const { return starts_[block]; }
  Point end_of(BlockId block) const { return starts_[next_block(block)]; }
  // Of its instruction, in that block.
  std::uint32_t position_of(Occurrence occurrence, BlockId block) const {
    return (occurrence.point - starts_[block]) / 2;
  }

 private:
  std::vector<Occurrence> all_;
  std::vector<std::pair<BlockId, ValueId>> phi_sources_;
  // These two have a last row for the end of the function.
  BlockMap<std::size_t> firsts_{0};
  BlockMap<Point> starts_{0};
};

// Takes the occurrences at `point` off the front of `rest`.
inline std::span<const Occurrence> take_at(std::span<const Occurrence>& rest, Point point) {
  std::size_t count = 0;
  while (count < rest.size() && rest[count].point == point) ++count;
  return std::exchange(rest, rest.subspan(count)).first(count);
}

}  // namespace gpusim::isa
