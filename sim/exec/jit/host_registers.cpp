#include "sim/exec/jit/host_registers.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace gpusim::sim {
namespace {

using PlaceKind = HostPlace::Kind;
constexpr std::uint32_t kHostRegisters = 16;

class HostAssignment {
 public:
  explicit HostAssignment(const LaneGraph& graph) : nodes_(graph.nodes()), values_(nodes_.size()) {
    holders_.fill(kNoNode);
  }

  HostListing run() && {
    find_uses();
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (!values_[id].is_needed) continue;
      const LaneNode& node = nodes_[id];
      pinned_ = 0;
      if (node.op == LaneOp::Constant) {
        values_[id].home = {PlaceKind::Constant, id};
      } else if (node.op == LaneOp::Load) {
        values_[id].home = {PlaceKind::Row, node.immediate};
        loads_[node.immediate] = id;
      } else {
        node.op == LaneOp::Store ? store(id) : compute(id);
      }
    }
    return std::move(listing_);
  }

 private:
  struct Value {
    bool is_needed = false;
    NodeId next_use = kNoNode;
    std::array<NodeId, 3> later_uses{};  // of its inputs, after itself
    HostPlace held;                      // a register, or none
    HostPlace home;                      // in memory, or none
  };

  std::span<const NodeId> inputs_of(NodeId id) const {
    const std::array<NodeId, 3>& inputs = nodes_[id].inputs;
    return {inputs.begin(), std::ranges::find(inputs, kNoNode)};
  }

  void find_uses() {
    std::set<RowKey> stored;
    for (auto id = static_cast<NodeId>(nodes_.size()); id-- > 0;) {
      Value& own = values_[id];
      own.is_needed =
          nodes_[id].op == LaneOp::Store ? stored.insert(nodes_[id].immediate).second : own.next_use != kNoNode;
      if (!own.is_needed) continue;
      std::ranges::transform(inputs_of(id), own.later_uses.begin(), [&](NodeId one) { return values_[one].next_use; });
      for (const NodeId input : inputs_of(id)) values_[input].next_use = id;
    }
  }

  void move(HostPlace to, HostPlace from) {
    listing_.instructions.push_back({to.kind == PlaceKind::Register ? LaneOp::Load : LaneOp::Store, to, {from}});
  }

  void hold(NodeId id, HostPlace place) {
    holders_[place.number] = id;
    values_[id].held = place;
  }
  void release(NodeId id) {
    if (const HostPlace held = std::exchange(values_[id].held, {}); held.kind == PlaceKind::Register)
      holders_[held.number] = kNoNode;
  }

  // One that the present node does not use.
  HostPlace free_register() {
    const auto idle_until = [&](std::uint32_t number) {
      return (pinned_ >> number & 1) != 0  ? 0
             : holders_[number] == kNoNode ? kNoNode
                                           : values_[holders_[number]].next_use;
    };
    std::uint32_t best = 0;
    for (std::uint32_t number = 1; number < kHostRegisters; ++number)
      best = idle_until(number) > idle_until(best) ? number : best;
    if (const NodeId victim = holders_[best]; victim != kNoNode) {
      Value& own = values_[victim];
      if (own.home.kind == PlaceKind::None) move(own.home = {PlaceKind::Spill, listing_.spill_slots++}, own.held);
      release(victim);
    }
    pinned_ |= 1U << best;
    return {PlaceKind::Register, best};
  }

  bool is_held(NodeId id) const { return values_[id].held.kind == PlaceKind::Register; }
  HostPlace in_register(NodeId id) {
    if (!is_held(id)) {
      hold(id, free_register());
      move(values_[id].held, values_[id].home);
    }
    return values_[id].held;
  }
  void pin(NodeId id) { pinned_ |= is_held(id) ? 1U << values_[id].held.number : 0; }

  void pass_inputs(NodeId id) {
    for (std::size_t i = 0; const NodeId input : inputs_of(id)) {
      values_[input].next_use = values_[id].later_uses[i++];
      if (values_[input].next_use == kNoNode) release(input);
    }
  }

  void store(NodeId id) {
    const NodeId value = nodes_[id].inputs[0];
    const HostPlace row{PlaceKind::Row, nodes_[id].immediate}, from = in_register(value);
    pin(value);
    // What the row held may still be needed, and has no other place in memory.
    if (const auto old = loads_.find(row.number); old != loads_.end() && values_[old->second].next_use != kNoNode) {
      in_register(old->second);
      values_[old->second].home = {};
    }
    move(row, from);
    if (values_[value].home.kind == PlaceKind::None) values_[value].home = row;
    pass_inputs(id);
  }

  void compute(NodeId id) {
    // A value that is next used further off than this would only crowd the registers.
    constexpr NodeId kNearUse = 256;
    const LaneNode& node = nodes_[id];
    const std::size_t count = inputs_of(id).size();
    std::array<NodeId, 3> inputs = node.inputs, later_uses = values_[id].later_uses;
    if ((commutes(node.op) || node.op == LaneOp::MadReals) && is_held(inputs[count - 1])) {
      std::swap(inputs[count - 1], inputs[count - 2]);
      std::swap(later_uses[count - 1], later_uses[count - 2]);
    }
    HostInstruction instruction{.op = node.op, .immediate = node.immediate};
    for (const NodeId input : inputs_of(id)) pin(input);
    for (std::size_t i = 0; i < count; ++i) {
      const bool stays_in_memory = i > 0 && i + 1 == count && node.op != LaneOp::JoinBytes && !is_held(inputs[i]) &&
                                   later_uses[i] - id > kNearUse;
      instruction.inputs[i] = stays_in_memory ? values_[inputs[i]].home : in_register(inputs[i]);
    }
    if (node.op != LaneOp::MadReals) {
      pass_inputs(id);
      pinned_ = 0;
      instruction.result = free_register();
    } else {
      instruction.result = later_uses[0] == kNoNode ? instruction.inputs[0] : free_register();
      if (instruction.result != instruction.inputs[0]) move(instruction.result, instruction.inputs[0]);
      instruction.inputs[0] = instruction.result;
      pass_inputs(id);
    }
    hold(id, instruction.result);
    listing_.instructions.push_back(instruction);
  }

  std::span<const LaneNode> nodes_;
  std::vector<Value> values_;
  std::array<NodeId, kHostRegisters> holders_;
  std::uint32_t pinned_ = 0;  // a bit for each register
  std::map<RowKey, NodeId> loads_;
  HostListing listing_;
};

}  // namespace

HostListing assign_host_registers(const LaneGraph& graph) { return HostAssignment(graph).run(); }

}  // namespace gpusim::sim
