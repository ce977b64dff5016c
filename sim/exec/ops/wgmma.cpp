#include "sim/exec/ops/wgmma.hpp"

#include <fmt/format.h>

#include "isa/ir/wgmma.hpp"
#include "sim/exec/addressing.hpp"
#include "sim/exec/flight_checks.hpp"
#include "sim/exec/ops/warpgroup_product.hpp"

namespace gpusim::sim {
namespace {

using isa::Flag;
using isa::kWarpgroupWarps;
using isa::Opcode;

// Past this many, a wave's products are in a loop that lacks its commit or its wait.
constexpr std::size_t kMostInFlight = 1 << 12;

std::span<Wave> warpgroup_of(Wave& wave, LaneMask lanes) {
  const std::size_t first = wave.index / kWarpgroupWarps * std::size_t{kWarpgroupWarps};
  if (wave.warps != 1 || (first + kWarpgroupWarps) * kWarpLanes > wave.block->execution().threads_per_block())
    fault(wave, first_lane(lanes),
          "is in no whole warpgroup; a wgmma needs four warps of 32 threads, from a multiple of 128 on");
  if (lanes != kWholeWarp)
    fault(wave, first_lane(lanes),
          fmt::format("comes to a wgmma without {} of its warp", describe_lanes(kWholeWarp & ~lanes)));
  return wave.block->waves().subspan(first, kWarpgroupWarps);
}

void require_readable(const Wave& wave, const SharedMatrix& matrix, std::string_view name) {
  if (matrix.tiles() == 0) return;
  ThreadBlock& block = *wave.block;
  const std::uint32_t start = block.shared_start() & isa::kSharedOffsetMask;
  const auto end = static_cast<std::uint32_t>(start + block.shared().size());
  const bool is_within = matrix.first() >= start && matrix.end() <= end;
  if (is_within && block.copies.find_clash(matrix.first(), matrix.end(), false) == nullptr &&
      !block.thread_copies.may_fill(matrix.first(), matrix.end()))
    return;
  for (std::uint32_t tile = 0; tile < matrix.tiles(); ++tile) {
    for (std::uint32_t chunk = 0; chunk < matrix.chunks_per_tile(); ++chunk) {
      const std::uint32_t at = matrix.address(tile, chunk);
      if (at < start || at + kChunkBytes > end) {
        fault(wave, 0,
              fmt::format("gives a wgmma a descriptor of {} that reaches shared address {:#x}, {}", name, at,
                          why_outside(wave, isa::Space::Shared, block.address_in(block.rank(), at))));
      }
      if (block.copies.may_clash(at, false) || block.thread_copies.fills(at, kChunkBytes))
        require_settled(wave, 0, {block, at, at + kChunkBytes, false});
    }
  }
}

// The waves meet here, so that the factors are decoded once for all four, and a chain of products is summed in one go.
Step commit(const Op&, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  ThreadBlock& block = *wave.block;
  const std::span<Wave> warpgroup = warpgroup_of(wave, lanes);
  if (!block.warpgroups.gather(wave)) {
    block.hold(wave, kWarpgroupBarrier);
    return Step::Async;
  }
  const std::span<const Product> products = block.warpgroups.uncommitted(wave);
  for (const Wave& other : warpgroup) {
    const auto is_same = [](const Product& a, const Product& b) {
      return a.op->operation == b.op->operation && a.a == b.a && a.b == b.b;
    };
    if (!std::ranges::equal(products, block.warpgroups.uncommitted(other), is_same))
      fault(wave, 0,
            fmt::format("commits other wgmmas than warp {} of its warpgroup, or gives them other descriptors",
                        other.index));
  }
  for (const Product& product : block.warpgroups.uncommitted(warpgroup.front())) {
    require_readable(wave, product.a, "a");
    require_readable(wave, product.b, "b");
  }
  multiply_uncommitted(warpgroup, block.execution().options().simd);
  block.warpgroups.close(warpgroup);
  block.release(first_lanes(kWarpgroupWarps) << warpgroup.front().index, kWarpgroupBarrier);
  return Step::Async;
}

Step issue(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  warpgroup_of(wave, lanes);
  const isa::Operation& operation = op.operation;
  if (wave.block->warpgroups.in_flight(wave).size() == kMostInFlight)
    fault(wave, 0, fmt::format("has {} wgmmas in flight; commit them and wait for them", kMostInFlight));
  const bool a_is_shared = operation.opcode == Opcode::Wgmma;
  const std::span<const RowRef> rest = op.inputs.subspan(a_is_shared ? 2 : isa::kWgmmaRegistersOfA);
  const auto descriptor = [&](std::span<const RowRef> words) {
    return Pair{wave.word(words[1], 0)} << 32 | wave.word(words[0], 0);
  };
  // Op::target says whether the predicate is negated, since it lies past the sources that an Op describes.
  Product product{.op = &op, .pc = wave.pc - 1, .accumulates = (wave.word(rest[2], 0) != 0) != (op.target != 0)};
  if (a_is_shared)
    product.a = {descriptor(op.inputs), isa::kWgmmaRows, isa::kWgmmaDepthBytes, operation.flags.has(Flag::Transpose)};
  product.b = {descriptor(rest), static_cast<Word>(wgmma_shape(operation, op.outputs.size()).columns),
               isa::kWgmmaDepthBytes * (operation.flags.has(Flag::Sparse) ? 2U : 1U),
               operation.flags.has(Flag::TransposeB)};
  wave.block->warpgroups.issue(wave, product);
  return operation.flags.has(Flag::Commit) ? commit(op, wave, lanes) : Step::Plain;
}

Step wait_for_groups(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes != 0) wave.block->warpgroups.wait(wave, wave.word(op.sources[0], first_lane(lanes)));
  return Step::Plain;
}

}  // namespace

Handler wgmma_handler(const isa::Instruction& instruction, HostSimd) {
  switch (instruction.opcode) {
    case Opcode::Wgmma:
    case Opcode::WgmmaRs: return check_wgmma(instruction) ? nullptr : issue;
    case Opcode::WgmmaCommit: return commit;
    case Opcode::WgmmaWait: return wait_for_groups;
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
