#include "sim/exec/deferred_accesses.hpp"

#include <algorithm>
#include <cstring>

#include "sim/exec/ops/atomic.hpp"
#include "sim/exec/ops/warp_access.hpp"

namespace gpusim::sim {
namespace {

using Access = DeferredAccesses::Access;

constexpr std::size_t kMostAccesses = 1 << 18;  // 8 MiB of them

// Each of a load's or a store's registers is an access of its own.
std::uint32_t accesses_per_lane(const Op& op) {
  const isa::Opcode opcode = op.operation.opcode;
  return static_cast<std::uint32_t>(opcode == isa::Opcode::Atomic ? 1
                                    : opcode == isa::Opcode::Load ? op.outputs.size()
                                                                  : op.inputs.size());
}

bool is_discarded(RowRef ref, const Wave& wave) { return ref == wave.block->execution().code().discarded; }

// `apply(access)` gives what was there before.
template <class T, class Apply>
void apply_with(const DeferredAccesses::Instruction& instruction, std::span<const Access> accesses,
                const Apply& apply) {
  if (instruction.wave == nullptr) return void(std::ranges::for_each(accesses, apply));
  const Op& op = *instruction.op;
  const bool loads = op.operation.opcode == isa::Opcode::Load;
  auto next = accesses.begin();
  for_each_lane(instruction.lanes, [&](int lane) {
    for (const RowRef result : op.outputs.first(accesses_per_lane(op))) {
      const T old = apply(*next++);
      const auto low = static_cast<Word>(old);
      instruction.wave->word(result, lane) = loads ? extended(low, op.operation.type) : low;
      if constexpr (sizeof(T) == 8) instruction.wave->word(result.next(), lane) = static_cast<Word>(old >> 32);
    }
  });
}

template <class T>
void apply_all(const DeferredAccesses::Instruction& instruction, std::span<const Access> accesses) {
  const isa::Operation& operation = instruction.op->operation;
  if (operation.opcode == isa::Opcode::Load) {
    if (instruction.wave == nullptr) return;
    // The buffer's first write may have given it new pages since.
    return apply_with<T>(instruction, accesses, [&](const Access& access) {
      T value;
      const Context& context = instruction.wave->block->execution().context();
      std::memcpy(&value, context.bytes_to_read(access.address, sizeof value).data(), sizeof value);
      return value;
    });
  }
  const auto update_all = [&](const auto& update) {
    apply_with<T>(instruction, accesses, [&](const Access& access) {
      return update_in_place<T>(access.host, access.value, access.swapped, update);
    });
  };
  if (operation.opcode == isa::Opcode::Store) return update_all([](T, T value, T) { return value; });
  with_update<T>(operation, true, update_all);
}

}  // namespace

bool DeferredAccesses::defer(const Op& op, Wave& wave, LaneMask lanes) {
  if (has_turn_) return false;
  const isa::Space space = op.operation.space;
  LaneMask global = space == isa::Space::Global ? lanes : 0;
  if (space == isa::Space::Generic) {
    for_each_lane(lanes, [&](int lane) {
      if (isa::space_of_generic(lane_address(op, wave, space, lane)) == isa::Space::Global)
        global |= LaneMask{1} << lane;
    });
  }
  if (global == 0) return false;
  const bool is_atomic = op.operation.opcode == isa::Opcode::Atomic;
  const bool gives_results = std::ranges::any_of(op.outputs, [&](RowRef ref) { return !is_discarded(ref, wave); });
  const std::span<const Op> steps = wave.ops[wave.pc - 1].steps;
  const bool can_wait = global == lanes && op.masking < Masking::Scalar && accesses_.size() < kMostAccesses &&
                        (!gives_results || (!take_turn && (steps.empty() || &op == &steps.back())));
  if (!can_wait) {
    if (!take_turn) throw NeedsOneThread();
    take_turn();
    return false;
  }

  const std::uint32_t count = accesses_per_lane(op), bytes = op.bytes / count;
  const auto note = [&](int lane, std::uint64_t address, std::uint8_t* host) {
    const auto source = [&](int index) {
      return bytes == sizeof(Pair) ? wave.pair(op.sources[index], lane) : wave.word(op.sources[index], lane);
    };
    buffers_ |= buffer_bit(address);
    if (is_atomic) return accesses_.push_back({address, host, source(1), source(2)});
    for (std::uint32_t i = 0; i < count; ++i)
      accesses_.push_back(
          {address + i * bytes, host + i * bytes, op.inputs.empty() ? 0 : wave.word(op.inputs[i], lane), 0});
  };
  const auto note_half = [&](int half, Word mask, const WarpPlace& place) {
    for_each_lane(mask, [&](int lane) {
      note(half * kWarpLanes + lane, place.lowest + place.offsets.lanes[lane], place.host + place.offsets.lanes[lane]);
    });
  };
  if (!access_by_warp<HostSimd::Baseline>(op, wave, lanes, space, op.bytes, note_half)) {
    access_lane_by_lane(op, wave, lanes, space, [&](int lane, LaneBytes memory) {
      // A word that overhangs its buffer.
      if (memory.absent != 0) throw NeedsOneThread();
      note(lane, wave.block->access.addresses[lane], memory.first);
    });
  }
  instructions_.push_back({&op, gives_results ? &wave : nullptr, lanes, bytes, accesses_.size()});
  return true;
}

void DeferredAccesses::refuse_overwrite(const Wave& wave) const {
  const Op& next = wave.ops[wave.pc];
  for (const Instruction& pending : instructions_) {
    if (pending.wave != &wave) continue;
    for (const Op& step : next.steps.empty() ? std::span(&next, 1) : next.steps) {
      for (const RowRef ref : step.outputs) {
        if (!is_discarded(ref, wave) && std::ranges::count(pending.op->outputs, ref) != 0) throw NeedsOneThread();
      }
    }
  }
}

void DeferredAccesses::apply() {
  std::size_t first = 0;
  for (const Instruction& instruction : instructions_) {
    const std::span<const Access> accesses(&accesses_[first], instruction.end - first);
    first = instruction.end;
    switch (instruction.bytes) {
      case 1: apply_all<std::uint8_t>(instruction, accesses); break;
      case 2: apply_all<std::uint16_t>(instruction, accesses); break;
      case 4: apply_all<Word>(instruction, accesses); break;
      default: apply_all<Pair>(instruction, accesses);
    }
  }
  instructions_.clear();
  accesses_.clear();
  buffers_ = 0;
}

}  // namespace gpusim::sim
