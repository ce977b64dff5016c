#include "sim/exec/addressing.hpp"

#include <fmt/format.h>

#include <optional>

namespace gpusim::sim {
namespace {

// Compilers make an atomic of 8 or 16 bits into one of the whole word, or into a load and a compare-and-swap of it.
// That word may overhang either end of the buffer.
std::optional<LaneBytes> overhanging_word(const Op& op, Wave& wave, Location at, std::uint32_t bytes) {
  const isa::Opcode opcode = op.operation.opcode;
  const bool may_widen =
      opcode == isa::Opcode::Atomic || (opcode == isa::Opcode::Load && wave.block->execution().swaps_words());
  if (!may_widen || at.space != isa::Space::Global || bytes != kWordBytes || at.address % kWordBytes != 0)
    return std::nullopt;
  for (std::uint64_t address = at.address; address < at.address + bytes; ++address) {
    const Region region = region_at(op, wave, {at.space, address});
    if (region.pages == nullptr) continue;
    LaneBytes word{region.host + (address - region.first) - (address - at.address)};
    for (std::uint32_t byte = 0; byte < bytes; ++byte) {
      if (region.holds(at.address + byte, 1))
        region.pages->touch(at.address + byte - region.first);
      else
        word.absent |= 1U << byte;
    }
    return word;
  }
  return std::nullopt;
}

}  // namespace

ThreadBlock* block_at(const Op& op, ThreadBlock& from, std::uint32_t address) {
  // A machine's plain shared accesses stay within their block, so its code may leave the rank out.
  const bool is_plain =
      op.operation.space != isa::Space::Generic && !has_fact(op.operation.opcode, isa::Fact::Asynchronous);
  if (is_plain && address <= isa::kSharedOffsetMask) return &from;
  const std::span<ThreadBlock* const> blocks = from.cluster().blocks();
  const std::uint32_t rank = from.rank_at(address);
  // No address but its own names the block itself, so this one is wild.
  return rank < blocks.size() && rank != from.rank() ? blocks[rank] : nullptr;
}

LaneBytes stray_bytes(const Op& op, Wave& wave, int lane, Location at, std::uint32_t bytes) {
  if (const std::optional<LaneBytes> word = overhanging_word(op, wave, at, bytes)) return *word;
  // A GPU maps memory in pages of 2 MiB, which small allocations share.
  constexpr std::uint64_t kReach = 1 << 20;
  static constexpr std::array<std::uint8_t, sizeof(Row)> kZeros{};
  Execution& execution = wave.block->execution();
  const bool passes = execution.options().on_stray_read && at.space == isa::Space::Global && !writes_memory(op) &&
                      at.address % alignment_of(op, at.space, bytes) == 0 && bytes <= kZeros.size() &&
                      at.address > kReach && execution.memory().find(at.address) == nullptr &&
                      !execution.memory().is_free(at.address - kReach, 2 * kReach);
  if (!passes) memory_fault(op, wave, lane, at.space, at.address, bytes);
  try {
    if (execution.take_first_stray_read()) memory_fault(op, wave, lane, at.space, at.address, bytes);
  } catch (const KernelFault& fault) {
    execution.options().on_stray_read(fault);
  }
  return {const_cast<std::uint8_t*>(kZeros.data())};
}

SharedBytes shared_bytes_at(const Op& op, Wave& wave, int lane, std::uint32_t address, std::uint32_t bytes,
                            std::uint32_t alignment, std::string_view what) {
  if (address % alignment != 0) {
    fault(wave, lane,
          fmt::format("names {} at shared address {:#x}, which is misaligned (not a multiple of {})", what, address,
                      alignment));
  }
  const Region region = region_at(op, wave, {isa::Space::Shared, address});
  if (!region.holds(address, bytes)) {
    fault(wave, lane,
          fmt::format("names {} of {} bytes at shared address {:#x}, {}", what, bytes, address,
                      why_outside(wave, isa::Space::Shared, address)));
  }
  return {wave.block->owns(address) ? wave.block : block_at(op, *wave.block, address), address & isa::kSharedOffsetMask,
          region.host + (address - region.first)};
}

Step finish_lane_by_lane(MemoryAccess& access, isa::Space space, std::uint32_t bytes, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  const int first = std::countr_zero(lanes);
  const std::uint64_t first_address = access.addresses[first];
  const isa::Space first_space = locate(space, first_address).space;
  bool uniform = true, contiguous = true, one_space = true;
  for_each_lane(lanes, [&](int lane) {
    const std::uint64_t address = access.addresses[lane];
    uniform = uniform && address == first_address;
    contiguous = contiguous && address == first_address + std::uint64_t{bytes} * (lane - first);
    one_space = one_space && locate(space, address).space == first_space;
  });
  const std::uint64_t window = space == isa::Space::Generic && one_space ? isa::window_base(first_space) : 0;
  for_each_half(lanes, [&](int half, std::uint32_t mask) {
    std::uint64_t* addresses = &access.addresses[half * kWarpLanes];
    const std::uint64_t stand_in = addresses[std::countr_zero(mask)];
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      addresses[lane] = ((mask >> lane & 1) != 0 ? addresses[lane] : stand_in) - window;
    }
  });
  access.space = one_space ? first_space : isa::Space::Generic;
  access.bytes = bytes;
  access.lanes = lanes;
  access.is_in_one_buffer = uniform;
  access.pattern = uniform      ? AddressPattern::Uniform
                   : contiguous ? AddressPattern::Contiguous
                                : AddressPattern::Scattered;
  access.base = access.addresses[first] - (uniform ? 0 : std::uint64_t{bytes} * first);
  return Step::Memory;
}

}  // namespace gpusim::sim
