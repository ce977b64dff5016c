#include "isa/schedule/region.hpp"

#include <algorithm>

#include "isa/analysis/in_flight.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

// Past this many accesses, a store is treated as a barrier, which keeps the graph linear in size.
constexpr std::size_t kTrackedAccesses = 96;

bool only_reads(const Instruction& access) {
  return effect_of(access) == Effect::Reads || effect_of(access) == Effect::CrossLaneReads;
}

bool reads_unchanging_memory(const Instruction& access) {
  return access.opcode == Opcode::Texture || is_read_only(access.space) ||
         (only_reads(access) && access.flags.has(Flag::ReadOnly));
}

bool are_disjoint(const Instruction& a, const Instruction& b) {
  const auto is_plain = [](const Instruction& access) {
    return has_spaced_address(access.opcode) && !access.flags.has(Flag::Volatile);
  };
  if (!is_plain(a) || !is_plain(b) || a.space != b.space) return false;
  const bool absolute = a.sources[0].is_immediate() && b.sources[0].is_immediate();
  if (!absolute && a.sources[0] != b.sources[0]) return false;
  const std::int64_t gap = static_cast<std::int64_t>(b.sources[0].bits - a.sources[0].bits) + b.offset - a.offset;
  return gap >= std::int64_t{bytes_accessed(a)} || -gap >= std::int64_t{bytes_accessed(b)};
}

FixedValueMap<bool> find_vector_constants(const Function& function, const Occurrences& occurrences) {
  FixedValueMap<bool> is_constant(function);
  for_each_sighting(occurrences, [&](const Sighting& seen) {
    if (seen.outline.opcode != Opcode::Load && seen.outline.opcode != Opcode::Mov) return;
    const Instruction& writer = instruction_of(function, seen);
    if ((writer.opcode == Opcode::Load && writer.space != Space::Param) || writer.sources[0].is_value()) return;
    for (const Occurrence result : seen.written)
      is_constant[result.value] = value_of(function, result.value).bank == Bank::Vector;
  });
  return is_constant;
}

}  // namespace

class RegionBuilder::State {
 public:
  State(const Function& function, const Liveness& liveness, const Target& target, const CompilerHabits& habits)
      : function_(function),
        target_(target),
        habits_(habits),
        liveness_(liveness),
        has_wgmma_(has_wgmma(liveness.occurrences)),
        from_wgmma_(has_wgmma_ ? follow_accumulators(function, [](const Instruction&) { return true; })
                               : ValueMap<bool>(function)),
        in_flight_(has_wgmma_ ? flow_forward<InFlight>(function) : BlockMap<InFlight>(function.blocks.size())),
        local_(function, {kNoBlock, 0}),
        is_constant_(find_vector_constants(function, liveness.occurrences)),
        is_counted_(function) {}

  Region build(BlockId block) {
    block_ = block;
    code_ = &function_.blocks[block].instructions;
    region_ = {};
    writers_.clear();
    originals_.clear();
    for (Memory& memory : memories_) memory.restart(kNoNode);
    fence_ = last_meeting_ = last_wait_ = kNoNode;
    if (has_wgmma_ && target_.traits.predicate_registers != 0)
      region_.predicates = static_cast<int>(target_.traits.predicate_registers);
    while ((*code_)[region_.first].opcode == Opcode::Phi || (*code_)[region_.first].opcode == Opcode::Arguments)
      ++region_.first;
    region_.nodes.reserve(code_->size() - 1 - region_.first);
    region_.values.reserve(2 * region_.nodes.capacity());
    hold_sources_at_entry();
    for (std::size_t at = region_.first; at + 1 < code_->size(); ++at) add_node((*code_)[at]);
    for (const auto& [product, value] : held_) region_.values[value].is_live_out = true;
    for_each_read(code_->back(), [&](ValueId value) { region_.values[local(value)].is_live_out = true; });
    count_live_values();
    keep_updates_in_place();
    return std::move(region_);
  }

 private:
  struct Memory {
    NodeId barrier = kNoNode;
    std::vector<NodeId> loads;
    std::vector<NodeId> stores;

    void restart(NodeId behind) {
      barrier = behind;
      loads.clear();
      stores.clear();
    }
  };

  // Brings the counts from one live set to another, which mostly has the same values.
  void count(LiveSet live) {
    const auto add = [&](ValueId value, int sign) {
      is_counted_[value] = sign > 0;
      counts_[index_of(value_of(function_, value).bank)] += sign;
      constants_ += is_constant_[value] ? sign : 0;
    };
    for_each_difference(
        std::exchange(counted_, live), live, [&](ValueId value) { add(value, -1); },
        [&](ValueId value) { add(value, 1); });
  }

  void count_live_values() {
    count(liveness_.in[block_]);
    region_.constants = constants_;
    for (const auto& [value, index] : originals_)
      region_.constants -= is_counted_[value] && is_constant_[value] && !region_.values[index].readers.empty() ? 1 : 0;
    count(liveness_.out[block_]);
    region_.live_in = counts_;
    for (const auto& [value, index] : originals_) {
      if (!is_counted_[value]) continue;
      region_.values[index].is_live_out = true;
      --region_.live_in[index_of(region_.values[index].bank)];
    }
    for (const RegionValue& value : region_.values) region_.live_in[index_of(value.bank)] += value.is_live_in ? 1 : 0;
  }

  const Instruction& instruction_of(NodeId node) const { return (*code_)[region_.first + node]; }
  NodeId newest() const { return static_cast<NodeId>(region_.nodes.size()) - 1; }

  bool is_local(ValueId value) const { return local_[value].first == block_; }

  int local(ValueId value) {
    auto& [block, index] = local_[value];
    if (std::exchange(block, block_) != block_) {
      index = static_cast<int>(region_.values.size());
      RegionValue& added = region_.values.emplace_back();
      added.bank = value_of(function_, value).bank;
      added.is_live_in = true;
      originals_.emplace_back(value, index);
      writers_.push_back(kNoNode);
    }
    return index;
  }

  void order(NodeId before, NodeId after, int latency = 0) {
    if (before == kNoNode || before == after) return;
    auto& successors = region_.nodes[before].successors;
    if (!successors.empty() && successors.back().node == after) return;
    successors.push_back({after, latency});
    region_.nodes[after].predecessors.push_back(before);
  }

  void add_read(int value) {
    auto& reads = region_.nodes.back().reads;
    if (std::ranges::count(reads, value) != 0) return;
    reads.push_back(value);
    region_.values[value].readers.push_back(newest());
    if (writers_[value] != kNoNode) order(writers_[value], newest(), region_.nodes[writers_[value]].latency);
  }

  // What a wgmma in flight still reads keeps its register, even if the block gives its name to a new value.
  void hold_sources_at_entry() {
    held_.clear();
    for (const InFlight::Product& product : in_flight_[block_].products()) {
      for (const ValueId value : values_of(late_sources(*product.instruction))) {
        if (liveness_.in[block_].contains(value)) continue;
        held_.emplace_back(product.instruction, static_cast<int>(region_.values.size()));
        region_.values.push_back({Bank::Vector, true});
        writers_.push_back(kNoNode);
      }
    }
  }

  void follow_products(const Instruction& instruction) {
    for (const InFlight::Product& product : in_flight_[block_].step(instruction, block_)) {
      const auto is_own = [&](const auto& entry) { return entry.first == product.instruction; };
      for (const auto& entry : held_) {
        if (is_own(entry)) add_read(entry.second);
      }
      std::erase_if(held_, is_own);
    }
    if (!is_wgmma(instruction.opcode)) return;
    for (const ValueId value : values_of(late_sources(instruction))) held_.emplace_back(&instruction, local(value));
    // Only the wait stalls for its results, which take the registers of its sums: all other reads of those go first.
    region_.nodes.back().latency = region_.nodes.back().issue_cycles = 1;
    for (const ValueId sum : values_of(std::span(instruction.sources).last(instruction.results.size()))) {
      for (const NodeId reader : region_.values[local(sum)].readers) order(reader, newest());
    }
  }

  void add_node(const Instruction& instruction) {
    Node& node = region_.nodes.emplace_back();
    const Cost cost = target_.cost(instruction);
    node.issue_cycles = std::max(cost.instructions, 1) * target_.cost(CostClass::F32).interval;
    node.temporaries = cost.temporaries;
    node.is_side_work =
        has_wgmma_ && effect_of(instruction) == Effect::Pure && !from_wgmma_[instruction.results[0].value()];
    const bool is_load = is_per_sm(cost.pipe) && !instruction.results.empty();
    node.latency =
        !is_load ? cost.latency
                 : static_cast<int>(cost.pipe == Pipe::Memory || cost.pipe == Pipe::Texture ? habits_.memory_lead
                                                                                            : habits_.shared_lead);
    for_each_read(instruction, [&](ValueId value) { add_read(local(value)); });
    if (has_wgmma_) follow_products(instruction);
    for_each_written(instruction, [&](ValueId value) {
      const int index = node.writes.emplace_back(local(value));
      region_.values[index].is_live_in = false;
      region_.values[index].in_tuple = words_in(instruction.results) > 1;
      writers_[index] = newest();
    });
    order(fence_, newest());
    order_around_waits(instruction);
    // A sequence with temporaries branches to its slow path, so it ends a block of the vendor's code.
    if (is_one_of(instruction.opcode, {Opcode::Call, Opcode::Role, Opcode::Touch}) || reads_clock(instruction) ||
        cost.temporaries != 0) {
      for (NodeId earlier = std::max(fence_, 0); earlier < newest(); ++earlier) order(earlier, newest());
      fence_ = newest();
    }
    // Lanes at other instructions meet these in their order.
    if (meets_lanes(instruction)) order(std::exchange(last_meeting_, newest()), newest());
    order_access(instruction);
  }

  // What follows a wait for wgmmas may need their registers. What precedes it may sink past it, unless it is work on
  // other accumulators, which is there to overlap with them.
  void order_around_waits(const Instruction& instruction) {
    order(last_wait_, newest());
    if (instruction.opcode != Opcode::WgmmaWait) return;
    for (NodeId earlier = last_wait_ + 1; earlier < newest(); ++earlier) {
      const ResultList& results = instruction_of(earlier).results;
      if (!results.empty() && from_wgmma_[results[0].value()]) order(earlier, newest());
    }
    last_wait_ = newest();
  }

  void order_access(const Instruction& access) {
    const Effect effect = effect_of(access);
    if (effect == Effect::Pure || effect == Effect::CrossLane || is_read_only(access.space)) return;
    const bool loads = only_reads(access) && !access.flags.has(Flag::Volatile);
    const bool is_always_shared = has_address(access.opcode) && !has_spaced_address(access.opcode);
    const Space space = is_always_shared ? Space::Shared : access.space;
    const bool is_barrier =
        (effect == Effect::Orders && access.opcode != Opcode::StoreMatrix) || access.flags.has(Flag::Volatile);
    constexpr std::array kSpaces{Space::Global, Space::Shared, Space::Local, Space::Constant};
    for (std::size_t i = 0; i < kSpaces.size(); ++i) {
      // Memory that nothing writes is tracked as constant memory: only barriers hold its loads back.
      const bool touches = reads_unchanging_memory(access)
                               ? kSpaces[i] == Space::Constant
                               : kSpaces[i] == space || (space == Space::Generic && kSpaces[i] != Space::Constant);
      if (is_barrier || touches) order_within(memories_[i], access, loads, is_barrier);
      if (access.opcode == Opcode::CopyAsync && kSpaces[i] == Space::Global)
        order_within(memories_[i], access, true, false);
    }
  }

  void order_within(Memory& memory, const Instruction& access, bool loads, bool is_barrier) {
    is_barrier |= !loads && memory.loads.size() + memory.stores.size() > kTrackedAccesses;
    order(memory.barrier, newest());
    const auto follow = [&](NodeId earlier) {
      if (is_barrier || !are_disjoint(instruction_of(earlier), access)) order(earlier, newest());
    };
    std::ranges::for_each(memory.stores, follow);
    if (!loads) std::ranges::for_each(memory.loads, follow);
    if (is_barrier) {
      memory.restart(newest());
    } else {
      (loads ? memory.loads : memory.stores).push_back(newest());
    }
  }

  // A loop-carried value's update goes after the last read of its phi, so that the two can share a register.
  void keep_updates_in_place() {
    BlockId from = block_;
    for (int hops = 0; hops < 2; ++hops) {
      const EdgeList& successors = function_.blocks[from].successors;
      for (const BlockId to : successors) {
        if (to <= from) return order_updates_after_reads(function_.blocks[to], from);
      }
      if (successors.empty()) return;
      from = std::ranges::min(successors);
    }
  }

  void order_updates_after_reads(const Block& header, BlockId latch) {
    const auto side = std::ranges::find(header.predecessors, latch) - header.predecessors.begin();
    for (std::size_t i = 0, phis = count_phis(header); i < phis; ++i) {
      const Operand& next = header.instructions[i].sources[side];
      const ValueId present = header.instructions[i].results[0].value();
      if (!next.is_value() || !is_local(next.value()) || !is_local(present)) continue;
      const NodeId writer = writers_[local(next.value())];
      for (const NodeId reader : region_.values[local(present)].readers) {
        if (reader < writer) order(reader, writer);
      }
    }
  }

  const Function& function_;
  const Target& target_;
  const CompilerHabits& habits_;
  const Liveness& liveness_;
  bool has_wgmma_;
  ValueMap<bool> from_wgmma_;
  BlockMap<InFlight> in_flight_;
  std::vector<std::pair<const Instruction*, int>> held_;  // a wgmma in flight, and a value of the region that it reads
  FixedValueMap<std::pair<BlockId, int>> local_;
  FixedValueMap<bool> is_constant_;
  LiveSet counted_;
  FixedValueMap<bool> is_counted_;
  BankCounts counts_{};
  int constants_ = 0;
  std::vector<std::pair<ValueId, int>> originals_;  // the function's values in the region, with their indices there
  BlockId block_ = kEntryBlock;
  const std::vector<Instruction>* code_ = nullptr;
  Region region_;
  std::vector<NodeId> writers_;  // beside region_.values
  NodeId last_meeting_ = kNoNode;
  NodeId last_wait_ = kNoNode;
  std::array<Memory, 4> memories_;
  NodeId fence_ = kNoNode;
};

RegionBuilder::RegionBuilder(const Function& function, const Liveness& liveness, const Target& target,
                             const CompilerHabits& habits)
    : state_(std::make_unique<State>(function, liveness, target, habits)) {}

RegionBuilder::~RegionBuilder() = default;

Region RegionBuilder::build(BlockId block) { return state_->build(block); }

std::vector<BankCounts> pressure_along(const Region& region, const Order& order) {
  std::vector<std::size_t> unread;
  unread.reserve(region.values.size());
  for (const RegionValue& value : region.values) unread.push_back(value.readers.size() + (value.is_live_out ? 1 : 0));
  std::vector<BankCounts> pressure;
  pressure.reserve(order.size());
  BankCounts live = region.live_in;
  for (const NodeId id : order) {
    const Node& node = region.nodes[id];
    for (const int value : node.reads) live[index_of(region.values[value].bank)] -= --unread[value] == 0 ? 1 : 0;
    for (const int value : node.writes) ++live[index_of(region.values[value].bank)];
    pressure.emplace_back(live)[index_of(Bank::Vector)] +=
        node.temporaries + std::max(0, live[index_of(Bank::Predicate)] - region.predicates);
    for (const int value : node.writes) live[index_of(region.values[value].bank)] -= unread[value] == 0 ? 1 : 0;
  }
  return pressure;
}

long estimate_cycles(const Region& region, const Order& order) {
  std::vector<long> ready(region.nodes.size());
  long clock = 0;
  long done = 0;
  for (const NodeId id : order) {
    const Node& node = region.nodes[id];
    clock = std::max(clock, ready[id]);
    for (const Dependence& next : node.successors) ready[next.node] = std::max(ready[next.node], clock + next.latency);
    if (std::ranges::any_of(node.writes, [&](int value) { return region.values[value].is_live_out; }))
      done = std::max(done, clock + node.latency);
    clock += node.issue_cycles;
  }
  return std::max(clock, done);
}

}  // namespace gpusim::isa
