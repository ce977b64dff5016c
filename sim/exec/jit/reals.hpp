// Nodes of a LaneGraph as eight floats or four doubles.
#pragma once

#include "sim/exec/jit/lane_graph.hpp"
#include "sim/exec/ops/lanewise.hpp"

namespace gpusim::sim {

struct Reals {
  Lanes bits;
  bool are_doubles = false;

  Reals like(Lanes other) const { return {other, are_doubles}; }
  Reals like(double value) const {
    const auto wide = std::bit_cast<Pair>(value);
    return like(are_doubles ? bits.long_constant(static_cast<Word>(wide), wide >> 32)
                            : bits.like(std::bit_cast<Word>(static_cast<float>(value))));
  }

  template <class... Others>
  Reals apply(LaneOp op, Others... others) const {
    return like(bits.apply_with(op, are_doubles ? 1 : 0, others.bits...));
  }
  Reals operator+(Reals b) const { return apply(LaneOp::AddReals, b); }
  Reals operator-(Reals b) const { return apply(LaneOp::SubReals, b); }
  Reals operator*(Reals b) const { return apply(LaneOp::MulReals, b); }
  Reals operator/(Reals b) const { return apply(LaneOp::DivReals, b); }
  Reals operator-() const { return like(bits ^ like(-0.0).bits); }
  Reals magnitude() const { return like(like(-0.0).bits.apply(LaneOp::AndNot, bits)); }

  // Holds for those outcomes whose masks in `when` are set.
  Lanes compare(const Modifiers& when, Reals b) const {
    // The host's relations, by a bit each for unordered, greater, equal and less.
    constexpr std::array<std::uint8_t, 16> kRelations{11, 1, 0, 2, 14, 12, 13, 7, 3, 9, 8, 10, 6, 4, 5, 15};
    const Word relation =
        kRelations[(when.if_less & 1) | (when.if_equal & 2) | (when.if_greater & 4) | (when.if_unordered & 8)];
    return bits.apply_with(LaneOp::CompareReals, relation << 1 | (are_doubles ? 1 : 0), b.bits);
  }
  Lanes is_less_than(Reals b) const { return compare({.if_less = ~0U}, b); }
  Lanes equals(Reals b) const { return compare({.if_equal = ~0U}, b); }
  Lanes is_nan() const { return compare({.if_unordered = ~0U}, *this); }

  // As canonical_bits().
  Lanes canonical() const {
    return is_nan().select(
        are_doubles ? bits.long_constant(static_cast<Word>(kDoubleNan), kDoubleNan >> 32) : bits.like(kSingleNan),
        bits);
  }
};

}  // namespace gpusim::sim
