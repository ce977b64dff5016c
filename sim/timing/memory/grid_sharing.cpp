#include "sim/timing/memory/grid_sharing.hpp"

#include <cmath>

#include "sim/timing/memory/line_hash.hpp"

namespace gpusim::sim {

void GridSharing::apply(std::span<LineAccess> lines, std::uint32_t buffer, std::uint64_t block,
                        Direction direction) const {
  constexpr std::uint32_t kSteps = 1 << 24;  // of a draw from 0 to 1
  // Any odd factors serve that keep pairs of a line and a block apart.
  constexpr std::uint32_t kLineFactor = 3;
  constexpr std::uint32_t kBlockFactor = 0x632B'E5AB;
  if (buffer >= buffers.size()) return;
  const BufferSharing& sharing = buffers[buffer];
  const double is_new = block < first_round ? 1 : sharing.new_in_round;
  for (LineAccess& access : lines) {
    const double draw =
        static_cast<double>(random_hash(access.line * kLineFactor + block * kBlockFactor, kSteps)) / kSteps;
    access.fetcher = draw < sharing.first_touch ? Fetcher::ThisBlock
                     : draw < is_new            ? Fetcher::ConcurrentBlock
                                                : Fetcher::EarlierBlock;
    if (direction == Direction::Read) access.is_merged = draw >= 1 - sharing.merged;
    if (direction == Direction::Atomic) {
      access.repeats = static_cast<std::uint16_t>(std::lround(access.repeats * sharing.atomic_crowding));
    }
  }
}

}  // namespace gpusim::sim
