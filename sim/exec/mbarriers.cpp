#include "sim/exec/mbarriers.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "isa/ir/mbarrier.hpp"

namespace gpusim::sim {
namespace {

struct MbarrierState {
  std::uint32_t expected = 0;
  std::uint32_t pending = 0;
  std::int64_t pending_bytes = 0;
  std::uint32_t parity = 0;
};

std::uint64_t word_at(const std::uint8_t* host) {
  std::uint64_t word = 0;
  std::memcpy(&word, host, sizeof word);
  return word;
}

MbarrierState state_of(std::uint64_t word) {
  constexpr int kSpareBits = 64 - isa::kMbarrierPendingBytes.bits;
  const auto count = [&](isa::BitField field) {
    return static_cast<std::uint32_t>(-field.of(word)) & isa::kMostMbarrierCount;
  };
  return {count(isa::kMbarrierExpected), count(isa::kMbarrierPending),
          -(static_cast<std::int64_t>(isa::kMbarrierPendingBytes.of(word) << kSpareBits) >> kSpareBits),
          static_cast<std::uint32_t>(isa::kMbarrierParity.of(word))};
}

void store(std::uint8_t* host, const MbarrierState& state) {
  std::uint64_t word = isa::kMbarrierExpected.with(0, -std::uint64_t{state.expected});
  word = isa::kMbarrierPending.with(word, -std::uint64_t{state.pending});
  word = isa::kMbarrierPendingBytes.with(word, -state.pending_bytes);
  word = isa::kMbarrierParity.with(word, state.parity);
  std::memcpy(host, &word, sizeof word);
}

std::uint64_t wake_sleepers(const SharedBytes& mbarrier) {
  std::uint64_t woken = 0;
  for (Wave& wave : mbarrier.block->waves()) {
    if (wave.state != WaveState::Asleep || wave.sleep.mbarrier != mbarrier.offset) continue;
    wave.state = WaveState::Running;
    woken |= std::uint64_t{1} << wave.index;
  }
  return woken;
}

}  // namespace

SharedBytes mbarrier_at(const Op& op, Wave& wave, int lane, std::uint32_t address) {
  return shared_bytes_at(op, wave, lane, address, isa::kMbarrierBytes, isa::kMbarrierBytes, "an mbarrier");
}

std::uint64_t update_mbarrier(Wave& wave, int lane, const SharedBytes& mbarrier, MbarrierChange change) {
  const std::uint64_t before = word_at(mbarrier.host);
  MbarrierState state = state_of(before);
  const auto refuse = [&](const std::string& what) {
    fault(wave, lane, fmt::format("{} {}", what, describe_mbarrier(*mbarrier.block, mbarrier.offset)));
  };
  if (before == 0) refuse("signals");
  if (change.arrivals > state.pending)
    refuse(fmt::format("makes {} arrival{} too many at", change.arrivals - state.pending,
                       change.arrivals - state.pending == 1 ? "" : "s"));
  state.pending_bytes += change.bytes;
  if (std::abs(state.pending_bytes) > isa::kMostMbarrierCount)
    refuse(fmt::format("takes the count of bytes past its limit of {} at", isa::kMostMbarrierCount));
  state.pending -= change.arrivals;
  if (change.drops) state.expected -= change.arrivals;

  std::vector<MbarrierUpdate>& updates = wave.block->effects.updates;
  if (updates.empty() || updates.back().completes_phase || updates.back().block != mbarrier.block ||
      updates.back().mbarrier != mbarrier.offset)
    updates.push_back({mbarrier.block, mbarrier.offset});
  if (state.pending == 0 && state.pending_bytes == 0) {
    state.pending = state.expected;
    state.parity ^= 1;
    updates.back().completes_phase = true;
    updates.back().woken = wake_sleepers(mbarrier);
    mbarrier.block->copies.complete_phase(mbarrier.offset);
    mbarrier.block->thread_copies.complete_phase(mbarrier.offset);
  }
  store(mbarrier.host, state);
  return before;
}

void initialise_mbarrier(const SharedBytes& mbarrier, std::uint32_t arrivals) {
  store(mbarrier.host, {arrivals, arrivals});
}

bool has_completed(const SharedBytes& mbarrier, std::uint32_t parity) {
  return isa::kMbarrierParity.of(word_at(mbarrier.host)) != (parity & 1);
}

std::string describe_mbarrier(const ThreadBlock& block, std::uint32_t offset) {
  const std::uint64_t word = word_at(&block.shared()[offset - (block.shared_start() & isa::kSharedOffsetMask)]);
  const MbarrierState state = state_of(word);
  const std::string name = fmt::format("the mbarrier at shared address {:#x}", offset);
  if (word == 0) return name + ", which nothing has initialised";
  const std::string arrivals = state.pending == 0 ? "has all its arrivals"
                                                  : fmt::format("lacks {} of its {} arrival{}", state.pending,
                                                                state.expected, state.expected == 1 ? "" : "s");
  const std::string bytes = state.pending_bytes > 0
                                ? fmt::format(" and expects {} more bytes", state.pending_bytes)
                                : fmt::format(" and has had {} bytes more than were expected", -state.pending_bytes);
  return fmt::format("{}, whose open phase (parity {}) {}{}", name, state.parity, arrivals,
                     state.pending_bytes == 0 ? "" : bytes);
}

}  // namespace gpusim::sim
