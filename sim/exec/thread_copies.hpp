// The shared memory of one block that copy_async still fills: until the wave that copied has waited for the group, or
// any wave has seen the phase complete at which it arrived behind the copies.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/exec/memory_access.hpp"
#include "sim/exec/swizzle.hpp"

namespace gpusim::sim {

class ThreadCopies {
 public:
  // Until this is called, it watches nothing. `end` is the offset at which shared memory ends.
  void start(std::size_t waves, std::uint32_t end);
  bool empty() const { return pending_ == 0; }

  // The bytes at each offset lie within one chunk.
  void add(std::uint32_t wave, std::span<const std::uint32_t> offsets, std::uint32_t bytes, std::uint32_t pc);

  void commit(std::uint32_t wave) { mark(wave, std::nullopt); }
  void wait(std::uint32_t wave, std::uint32_t keeps);
  void arrive(std::uint32_t wave, std::uint32_t mbarrier) { mark(wave, mbarrier); }
  void complete_phase(std::uint32_t mbarrier);
  void observe(std::uint32_t mbarrier);

  // For an access within one chunk.
  bool fills(std::uint32_t offset, std::uint32_t bytes) const {
    return offset / kChunkBytes < filling_.size() && (filling_[offset / kChunkBytes] & words_of(offset, bytes)) != 0;
  }
  // Errs toward yes.
  bool fills_any(const MemoryAccess& access) const;
  bool may_fill(std::uint32_t first, std::uint32_t end) const;
  // The pc of a copy that fills any of the bytes.
  std::optional<std::uint32_t> find(std::uint32_t first, std::uint32_t end) const;

 private:
  // More than shared memory has words, so only a loop that never waits gets here.
  static constexpr std::size_t kMostPieces = 1 << 17;
  static constexpr std::size_t kMostMarks = 1 << 8;

  struct Piece {
    std::uint32_t chunk;
    std::uint32_t pc : 28;
    std::uint32_t words : 4;
  };
  // A commit, or an arrival at an mbarrier.
  struct Mark {
    std::size_t pieces = 0;  // before it
    std::optional<std::uint32_t> mbarrier;
    bool has_completed = false;
  };
  struct WaveCopies {
    std::vector<Piece> pieces;
    std::vector<Mark> marks;
  };

  static std::uint32_t words_of(std::uint32_t offset, std::uint32_t bytes) {
    return ((1U << (std::min(bytes, kChunkBytes) + 3) / 4) - 1) << offset % kChunkBytes / 4 & 0xF;
  }
  void mark(std::uint32_t wave, std::optional<std::uint32_t> mbarrier);
  void settle(WaveCopies& own, std::size_t pieces);

  std::vector<std::uint8_t> filling_;  // by chunk: a bit for each word
  std::vector<WaveCopies> waves_;
  std::size_t pending_ = 0;
};

}  // namespace gpusim::sim
