// What a run of instructions computes, as a graph of operations on eight lanes, each of which AVX2 has. Equal nodes are
// made once, and constants are folded.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/exec/lanes.hpp"

namespace gpusim::sim {

inline constexpr int kGraphLanes = 8;
using EightWords = std::array<Word, kGraphLanes>;

// The inputs are a, b and c. A comparison gives all bits or none.
enum class LaneOp : std::uint8_t {
  Constant,  // the immediate is its number
  Load,      // these two have a RowKey for an immediate
  Store,
  ActiveBits,  // in every lane, the mask of the active ones from the first of the eight on

  // The inputs of these may change places.
  And,
  Or,
  Xor,
  Add,
  AddLongs,
  Mul,
  MulEvenSigned,  // these two give the whole products of the even lanes
  MulEvenUnsigned,
  MinSigned,
  MinUnsigned,
  MaxSigned,
  MaxUnsigned,
  Equal,
  AddReals,  // the immediate of an operation on reals is 1 for doubles
  MulReals,

  AndNot,  // ~a & b
  Sub,
  Greater,    // signed
  ShiftLeft,  // from 32 on, these three shift every bit out
  ShiftRight,
  ShiftRightSigned,
  SubReals,
  DivReals,
  LesserReal,    // a < b ? a : b
  GreaterReal,   // a > b ? a : b
  CompareReals,  // the host's number for the relation lies above that bit
  // Each of these works within 16 bytes.
  ShuffleBytes,    // b selects; a selector with its top bit set gives zero
  InterleaveLow,   // a0 b0 a1 b1
  InterleaveHigh,  // a2 b2 a3 b3
  EvenWords,       // a0 a2 b0 b2
  OddWords,

  Select,    // c where a has its top bit, and else b
  MadReals,  // a + b * c, rounded once
  SqrtReals,
  ShiftLeftBy,  // these three by the immediate
  ShiftRightBy,
  ShiftRightSignedBy,
  IntsToSingles,
  SinglesToInts,    // toward zero; INT32_MIN where that does not fit
  SwapMiddleLongs,  // of the four
  UpperBytes,       // the upper 16, as the lower
  JoinBytes,        // the lower 16 of each
  // From the lower 16 bytes.
  IntsToDoubles,
  SinglesToDoubles,
  HalvesToSingles,
  ShortsToWords,
  // To the lower 16 bytes, rounding to the nearest.
  SinglesToHalves,
};
constexpr bool commutes(LaneOp op) { return op >= LaneOp::And && op <= LaneOp::MulReals; }

// A row of registers: its offset in words, above a bit that is set for Area::PerWave.
using RowKey = std::uint32_t;
inline RowKey key_of(RowRef ref) { return ref.offset << 1 | (ref.area == Area::PerWave ? 1 : 0); }

using NodeId = std::uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;

struct LaneNode {
  LaneOp op;
  std::array<NodeId, 3> inputs{kNoNode, kNoNode, kNoNode};
  std::uint32_t immediate = 0;

  auto operator<=>(const LaneNode&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Nodes come after their inputs. A Load gives the row as it was before any Store, and of a row's Stores only the last
// counts.
class LaneGraph {
 public:
  NodeId add(LaneNode node);
  NodeId constant(const EightWords& words);

  std::span<const LaneNode> nodes() const { return nodes_; }
  const EightWords& words_of(const LaneNode& constant) const { return constants_[constant.immediate]; }
  // Of a constant that is the same in every lane.
  std::optional<Word> word_in(NodeId node) const;

 private:
  NodeId word(Word value);
  NodeId inverted(NodeId node) const;
  NodeId simplified(const LaneNode& node);
  NodeId with_constant(LaneOp op, NodeId a, Word b);

  std::vector<LaneNode> nodes_;
  std::map<LaneNode, NodeId> ids_;
  std::vector<EightWords> constants_;
  std::map<EightWords, std::uint32_t> constant_numbers_;
};

// A node, to compute with as if it were an unsigned word. A Word may stand for an operand after the first.
class Lanes {
 public:
  Lanes(LaneGraph& graph, NodeId id) : graph_(&graph), id_(id) {}

  NodeId id() const { return id_; }
  std::optional<Word> word() const { return graph_->word_in(id_); }

  // These give other nodes of the same graph.
  Lanes constant(const EightWords& words) const { return {*graph_, graph_->constant(words)}; }
  Lanes long_constant(Word low, Word high) const { return constant({low, high, low, high, low, high, low, high}); }
  Lanes like(Word value) const { return long_constant(value, value); }
  static Lanes like(Lanes other) { return other; }

  // With this node as the first input.
  template <class... Others>
  Lanes apply(LaneOp op, Others... others) const {
    return apply_with(op, 0, others...);
  }
  template <class... Others>
  Lanes apply_with(LaneOp op, std::uint32_t immediate, Others... others) const {
    const std::array<NodeId, 3 + sizeof...(others)> ids{id_, like(others).id_..., kNoNode, kNoNode};
    return {*graph_, graph_->add({op, {ids[0], ids[1], ids[2]}, immediate})};
  }

  Lanes operator~() const { return apply(LaneOp::Xor, ~0U); }
  Lanes operator&(auto b) const { return apply(LaneOp::And, b); }
  Lanes operator|(auto b) const { return apply(LaneOp::Or, b); }
  Lanes operator^(auto b) const { return apply(LaneOp::Xor, b); }
  Lanes operator+(auto b) const { return apply(LaneOp::Add, b); }
  Lanes operator-(auto b) const { return apply(LaneOp::Sub, b); }
  Lanes operator*(auto b) const { return apply(LaneOp::Mul, b); }
  Lanes operator<<(auto b) const { return apply(LaneOp::ShiftLeft, b); }
  Lanes operator>>(auto b) const { return apply(LaneOp::ShiftRight, b); }
  Lanes equals(auto b) const { return apply(LaneOp::Equal, b); }
  Lanes signs() const { return apply(LaneOp::ShiftRightSigned, 31); }
  // Of a condition.
  Lanes select(auto chosen, auto otherwise) const { return apply(LaneOp::Select, otherwise, chosen); }

 private:
  LaneGraph* graph_;
  NodeId id_;
};

}  // namespace gpusim::sim
