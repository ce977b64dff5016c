#include "sim/exec/jit/row_values.hpp"

#include "sim/exec/jit/reals.hpp"

namespace gpusim::sim {
namespace {

Lanes active_lanes(LaneGraph& graph, bool is_whole) {
  const Lanes bits(graph, graph.add({LaneOp::ActiveBits}));
  return is_whole ? bits.like(~0U) : bits << bits.constant({31, 30, 29, 28, 27, 26, 25, 24});
}

template <class Key, class Value>
std::optional<Value> recalled(const std::map<Key, Value>& values, const Key& key) {
  const auto found = values.find(key);
  return found != values.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

LaneLongs as_longs(LanePairs pairs) {
  if (const std::optional<Word> low = pairs.low.word(), high = pairs.high.word(); low && high)
    return {pairs.low.long_constant(*low, *high), pairs.low.long_constant(*low, *high)};
  return {pairs.low.apply(LaneOp::InterleaveLow, pairs.high), pairs.low.apply(LaneOp::InterleaveHigh, pairs.high)};
}

LanePairs as_pairs(LaneLongs longs) {
  return {longs.first.apply(LaneOp::EvenWords, longs.second), longs.first.apply(LaneOp::OddWords, longs.second)};
}

RowValues::RowValues(const Code& code, bool is_whole) : code_(code), active_(active_lanes(graph_, is_whole)) {}

Lanes RowValues::word(RowRef ref) {
  if (ref.area == Area::Constants) return active_.like(code_.constants[ref.offset / kWarpLanes].lanes[0]);
  const std::optional<Lanes> written = recalled(written_, key_of(ref));
  return written ? *written : initial(ref);
}

LaneLongs RowValues::longs(RowRef ref) {
  const LanePairs held = pairs(ref);
  return recalled(longs_, id_of(held)).value_or(as_longs(held));
}

Lanes RowValues::truth(const SourceRef& source) {
  const Lanes held = word(source), holds = recalled(truths_, held.id()).value_or(~held.equals(0));
  return source.flip != 0 ? ~holds : holds;
}

Lanes RowValues::single(const SourceRef& source) {
  const Lanes held = word(source);
  return (recalled(singles_, held.id()).value_or(held) & source.keep) ^ source.flip;
}

LaneLongs RowValues::doubles(const SourceRef& source) {
  const LaneLongs value = recalled(doubles_, id_of(pairs(source))).value_or(longs(source));
  const auto with_sign = [&](Lanes bits) {
    return (bits & bits.long_constant(~0U, source.keep)) ^ bits.long_constant(0, source.flip);
  };
  return {with_sign(value.first), with_sign(value.second)};
}

// Idle lanes compute too, and nothing that they hold is stored.
void RowValues::set_word(RowRef ref, Lanes value) {
  if (ref == code_.discarded || ref == code_.discarded.next()) return;
  if (guard_) value = guard_->select(value, word(ref));
  written_.insert_or_assign(key_of(ref), value);
  (ref.area == Area::PerLane ? active_.select(value, initial(ref)) : value).apply_with(LaneOp::Store, key_of(ref));
}

void RowValues::set_pairs(RowRef ref, LanePairs value) {
  set_word(ref, value.low);
  set_word(ref.next(), value.high);
}

void RowValues::set_longs(RowRef ref, LaneLongs value) {
  const LanePairs held = as_pairs(value);
  longs_.emplace(id_of(held), value);
  set_pairs(ref, held);
}

void RowValues::set_truth(RowRef ref, Lanes holds) {
  const Lanes held = holds >> 31;
  truths_.emplace(held.id(), holds);
  set_word(ref, held);
}

void RowValues::set_single(RowRef ref, Lanes value) {
  const Lanes held = Reals{value}.canonical();
  singles_.emplace(held.id(), value);
  set_word(ref, held);
}

void RowValues::set_doubles(RowRef ref, LaneLongs value) {
  const LaneLongs canonical{Reals{value.first, true}.canonical(), Reals{value.second, true}.canonical()};
  doubles_.emplace(id_of(as_pairs(canonical)), value);
  set_longs(ref, canonical);
}

}  // namespace gpusim::sim
