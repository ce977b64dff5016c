// The node that each row of registers holds, as instructions are added to a LaneGraph one after another.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "sim/exec/code.hpp"
#include "sim/exec/jit/lane_graph.hpp"

namespace gpusim::sim {

// 64-bit values as their registers hold them.
struct LanePairs {
  Lanes low, high;
};
// The same to compute with. Of each four lanes, `first` has the first two, so that no shuffle crosses 16 bytes.
struct LaneLongs {
  Lanes first, second;
};
LaneLongs as_longs(LanePairs pairs);
LanePairs as_pairs(LaneLongs longs);

// A register holds a truth as 0 or 1, a NaN as the GPU's, and a long in two rows. What was written is remembered beside
// that, so an instruction that reads it again needs no conversion, and the conversion is dropped if nothing stores it.
class RowValues {
 public:
  // Unless `is_whole`, what lanes write is kept only in the active ones.
  RowValues(const Code& code, bool is_whole);
  RowValues(const RowValues&) = delete;
  RowValues& operator=(const RowValues&) = delete;

  const LaneGraph& graph() const { return graph_; }

  Lanes word(RowRef ref);
  LanePairs pairs(RowRef ref) { return {word(ref), word(ref.next())}; }
  LaneLongs longs(RowRef ref);
  Lanes truth(const SourceRef& source);  // all bits where it holds
  // Which NaN these two give is left open.
  Lanes single(const SourceRef& source);
  LaneLongs doubles(const SourceRef& source);

  // The writes that follow take effect only where it holds.
  void set_guard(std::optional<Lanes> guard) { guard_ = guard; }
  void set_word(RowRef ref, Lanes value);
  void set_pairs(RowRef ref, LanePairs value);
  void set_longs(RowRef ref, LaneLongs value);
  void set_truth(RowRef ref, Lanes holds);
  void set_single(RowRef ref, Lanes value);
  void set_doubles(RowRef ref, LaneLongs value);

 private:
  using PairId = std::pair<NodeId, NodeId>;
  static PairId id_of(LanePairs pairs) { return {pairs.low.id(), pairs.high.id()}; }
  Lanes initial(RowRef ref) { return {graph_, graph_.add({.op = LaneOp::Load, .immediate = key_of(ref)})}; }

  const Code& code_;
  LaneGraph graph_;
  Lanes active_;  // by its top bit
  std::optional<Lanes> guard_;
  std::map<RowKey, Lanes> written_;
  // By what the registers hold.
  std::map<NodeId, Lanes> truths_;
  std::map<NodeId, Lanes> singles_;
  std::map<PairId, LaneLongs> longs_;
  std::map<PairId, LaneLongs> doubles_;
};

}  // namespace gpusim::sim
