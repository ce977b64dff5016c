#include "sim/exec/jit/lane_graph.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpusim::sim {
namespace {

std::optional<Word> folded(LaneOp op, Word a, Word b) {
  using enum LaneOp;
  switch (op) {
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case MinUnsigned: return std::min(a, b);
    case Equal: return a == b ? ~0U : 0;
    case ShiftLeft: return b < 32 ? a << b : 0;
    case ShiftRight: return b < 32 ? a >> b : 0;
    default: return std::nullopt;
  }
}

}  // namespace

NodeId LaneGraph::add(LaneNode node) {
  if (commutes(node.op) && word_in(node.inputs[0])) std::swap(node.inputs[0], node.inputs[1]);
  if (const NodeId simpler = simplified(node); simpler != kNoNode) return simpler;
  const auto next = static_cast<NodeId>(nodes_.size());
  const NodeId id = node.op == LaneOp::Store ? next : ids_.try_emplace(node, next).first->second;
  if (id == next) nodes_.push_back(node);
  return id;
}

NodeId LaneGraph::constant(const EightWords& words) {
  const auto [entry, is_new] = constant_numbers_.try_emplace(words, constants_.size());
  if (is_new) constants_.push_back(words);
  return add({.op = LaneOp::Constant, .immediate = entry->second});
}

NodeId LaneGraph::word(Word value) {
  EightWords words;
  words.fill(value);
  return constant(words);
}

std::optional<Word> LaneGraph::word_in(NodeId node) const {
  if (node == kNoNode || nodes_[node].op != LaneOp::Constant) return std::nullopt;
  const EightWords& words = words_of(nodes_[node]);
  return std::ranges::count(words, words[0]) == kGraphLanes ? std::optional(words[0]) : std::nullopt;
}

// The node of which this is the complement, if any.
NodeId LaneGraph::inverted(NodeId node) const {
  const LaneNode& own = nodes_[node];
  return own.op == LaneOp::Xor && word_in(own.inputs[1]) == ~0U ? own.inputs[0] : kNoNode;
}

// These two give kNoNode where nothing is simpler.
NodeId LaneGraph::simplified(const LaneNode& node) {
  const auto [a, b, c] = node.inputs;
  const std::optional<Word> first = word_in(a), second = word_in(b);
  if (node.op == LaneOp::Select) {
    if (first) return *first >> 31 != 0 ? c : b;
    return inverted(a) != kNoNode ? add({LaneOp::Select, {inverted(a), c, b}}) : kNoNode;
  }
  if (const std::optional<Word> value = first && second ? folded(node.op, *first, *second) : std::nullopt)
    return word(*value);
  if (second) return with_constant(node.op, a, *second);
  if (node.op == LaneOp::And && a == b) return a;
  if (node.op != LaneOp::And) return kNoNode;
  if (inverted(a) != kNoNode) return add({LaneOp::AndNot, {inverted(a), b, kNoNode}});
  return inverted(b) != kNoNode ? add({LaneOp::AndNot, {inverted(b), a, kNoNode}}) : kNoNode;
}

NodeId LaneGraph::with_constant(LaneOp op, NodeId a, Word b) {
  using enum LaneOp;
  const auto shifted = [&](LaneOp shift, Word amount) {
    return amount == 0 ? a : amount >= 32 ? word(0) : add({shift, {a, kNoNode, kNoNode}, amount});
  };
  switch (op) {
    case And: return b == ~0U ? a : b == 0 ? word(0) : kNoNode;
    case Or: return b == 0 ? a : b == ~0U ? word(~0U) : kNoNode;
    case Xor: return b == 0 ? a : b == ~0U ? inverted(a) : kNoNode;
    case Add:
    case AddLongs:
    case Sub: return b == 0 ? a : kNoNode;
    case Mul: return b == 0 || std::has_single_bit(b) ? shifted(ShiftLeftBy, std::countr_zero(b)) : kNoNode;
    case ShiftLeft: return shifted(ShiftLeftBy, b);
    case ShiftRight: return shifted(ShiftRightBy, b);
    case ShiftRightSigned: return shifted(ShiftRightSignedBy, std::min<Word>(b, 31));
    default: return kNoNode;
  }
}

}  // namespace gpusim::sim
