#include "sim/exec/ops/cluster.hpp"

#include <cstring>

#include "isa/ir/async_operands.hpp"
#include "sim/exec/convergence.hpp"
#include "sim/exec/flight_checks.hpp"
#include "sim/exec/mbarriers.hpp"
#include "sim/exec/ops/atomic.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

Step map_shared(const Op& op, Wave& wave, LaneMask lanes) {
  for_each_lane(lanes, [&](int lane) {
    wave.word(op.results[0], lane) =
        wave.block->address_in(wave.word(op.sources[1], lane), wave.word(op.sources[0], lane));
  });
  return Step::Plain;
}

Step store_async(const Op& op, Wave& wave, LaneMask lanes) {
  wave.block->effects.clear();
  for_each_lane(lanes, [&](int lane) {
    const auto address = static_cast<Word>(lane_address(op, wave, isa::Space::Shared, lane));
    const SharedBytes to = shared_bytes_at(op, wave, lane, address, op.bytes, op.bytes, "a destination");
    const SharedBytes mbarrier = mbarrier_at(op, wave, lane, wave.word(op.sources[1], lane));
    if (mbarrier.block != to.block) fault(wave, lane, "stores to one block onto the mbarrier of another");
    require_settled(wave, lane, {*to.block, to.offset, to.offset + op.bytes, true, mbarrier.offset});
    std::array<Word, kWidestAlignment / kWordBytes> words{};
    for (std::size_t index = 1; index < op.inputs.size(); ++index) words[index - 1] = wave.word(op.inputs[index], lane);
    if (op.operation.mode == isa::Mode::None) {
      std::memcpy(to.host, words.data(), op.bytes);
    } else {
      Pair value = 0;
      std::memcpy(&value, to.host, op.bytes);
      value = updated(op.operation, false, value, Pair{words[1]} << 32 | words[0], 0);
      std::memcpy(to.host, &value, op.bytes);
    }
    wave.block->effects.shared_bytes += op.bytes;
    update_mbarrier(wave, lane, mbarrier, {.bytes = -static_cast<std::int32_t>(op.bytes)});
  });
  return Step::Async;
}

template <void (Cluster::*Action)(Wave&)>
Step at_barrier(const Op&, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  if (is_diverged(wave)) {
    gather_for_barrier(wave);
    return Step::Plain;
  }
  part_after_barrier(wave);
  (wave.block->cluster().*Action)(wave);
  return Step::Async;
}

}  // namespace

Handler cluster_handler(const isa::Instruction& instruction, HostSimd) {
  switch (instruction.opcode) {
    case Opcode::MapShared: return map_shared;
    case Opcode::StoreAsync: return check_async_operands(instruction) ? nullptr : store_async;
    case Opcode::ClusterArrive: return at_barrier<&Cluster::arrive>;
    case Opcode::ClusterWait: return at_barrier<&Cluster::wait>;
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
