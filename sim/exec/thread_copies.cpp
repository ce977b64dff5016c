#include "sim/exec/thread_copies.hpp"

#include <cstring>

#include "isa/ir/address_space.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::sim {

void ThreadCopies::start(std::size_t waves, std::uint32_t end) {
  for (WaveCopies& own : waves_) settle(own, own.pieces.size());
  waves_.resize(waves);
  filling_.resize(divide_up(end, kChunkBytes));
}

void ThreadCopies::add(std::uint32_t wave, std::span<const std::uint32_t> offsets, std::uint32_t bytes,
                       std::uint32_t pc) {
  std::vector<Piece>& pieces = waves_[wave].pieces;
  pieces.resize(pieces.size() + offsets.size());
  Piece* piece = &pieces[pieces.size() - offsets.size()];
  for (const std::uint32_t offset : offsets) *piece++ = {offset / kChunkBytes, pc, words_of(offset, bytes)};
  std::uint8_t* const filling = filling_.data();
  for (const Piece added : std::span(pieces).last(offsets.size())) filling[added.chunk] |= added.words;
  if ((pending_ += offsets.size()) > kMostPieces) settle(waves_[wave], pieces.size());
}

void ThreadCopies::mark(std::uint32_t wave, std::optional<std::uint32_t> mbarrier) {
  if (wave >= waves_.size() || waves_[wave].pieces.empty()) return;
  WaveCopies& own = waves_[wave];
  own.marks.push_back({own.pieces.size(), mbarrier});
  if (own.marks.size() > kMostMarks) settle(own, own.marks.front().pieces);
}

void ThreadCopies::settle(WaveCopies& own, std::size_t pieces) {
  const auto end = own.pieces.begin() + static_cast<std::ptrdiff_t>(pieces);
  std::uint8_t* const filling = filling_.data();
  for (const Piece piece : std::span(own.pieces).first(pieces)) filling[piece.chunk] &= ~piece.words;
  own.pieces.erase(own.pieces.begin(), end);
  pending_ -= pieces;
  std::erase_if(own.marks, [&](const Mark& one) { return one.pieces <= pieces; });
  for (Mark& one : own.marks) one.pieces -= pieces;
}

void ThreadCopies::wait(std::uint32_t wave, std::uint32_t keeps) {
  if (wave >= waves_.size()) return;
  WaveCopies& own = waves_[wave];
  for (auto one = own.marks.rbegin(); one != own.marks.rend(); ++one) {
    if (!one->mbarrier && keeps-- == 0) return settle(own, one->pieces);
  }
}

void ThreadCopies::complete_phase(std::uint32_t mbarrier) {
  for (WaveCopies& own : waves_) {
    for (Mark& one : own.marks) one.has_completed |= one.mbarrier == mbarrier;
  }
}

void ThreadCopies::observe(std::uint32_t mbarrier) {
  for (WaveCopies& own : waves_) {
    const auto last = std::find_if(own.marks.rbegin(), own.marks.rend(),
                                   [&](const Mark& one) { return one.has_completed && one.mbarrier == mbarrier; });
    if (last != own.marks.rend()) settle(own, last->pieces);
  }
}

bool ThreadCopies::fills_any(const MemoryAccess& access) const {
  if (empty()) return false;
  std::uint8_t words = 0;
  const auto look_at = [&](std::uint64_t address) {
    words |= filling_[(address & isa::kSharedOffsetMask) / kChunkBytes];
  };
  if (access.pattern == AddressPattern::Scattered && access.lanes == kWholeWarp) {
    std::ranges::for_each(std::span(access.addresses).first<kWarpLanes>(), look_at);
  } else {
    for_each_lane(access.lanes, [&](int lane) { look_at(access.address_of(lane)); });
  }
  return words != 0;
}

bool ThreadCopies::may_fill(std::uint32_t first, std::uint32_t end) const {
  const std::size_t from = first / kChunkBytes,
                    until = std::min<std::size_t>(divide_up(end, kChunkBytes), filling_.size());
  if (empty() || from >= until) return false;
  // All are zero if the first is, and each equals the next.
  return filling_[from] != 0 || std::memcmp(&filling_[from], filling_.data() + from + 1, until - from - 1) != 0;
}

std::optional<std::uint32_t> ThreadCopies::find(std::uint32_t first, std::uint32_t end) const {
  if (!may_fill(first, end)) return std::nullopt;
  for (std::uint32_t word = first / 4 * 4; word < end; word += 4) {
    if (!fills(word, 4)) continue;
    for (const WaveCopies& own : waves_) {
      for (const Piece& piece : own.pieces) {
        if (piece.chunk == word / kChunkBytes && (piece.words & words_of(word, 4)) != 0) return piece.pc;
      }
    }
  }
  return std::nullopt;
}

}  // namespace gpusim::sim
