#include "sim/timing/memory/grid_sharing.hpp"

#include "sim/timing/memory/cache.hpp"

namespace gpusim::sim {

void GridSharing::apply(std::span<LineAccess> lines, std::uint32_t buffer, std::uint64_t block,
                        Direction direction) const {
  constexpr std::uint32_t kSteps = 1 << 24;
  if (buffer >= buffers.size()) return;
  const BufferSharing& sharing = buffers[buffer];
  const double is_new = block < first_round ? 1 : sharing.new_in_round;
  for (LineAccess& access : lines) {
    const double draw = static_cast<double>(scatter(access.line * 3 + block * 0x632B'E5ABU, kSteps)) / kSteps;
    access.fetcher = draw < sharing.first ? Fetcher::Itself : draw < is_new ? Fetcher::OtherNow : Fetcher::OtherEarlier;
    if (direction == Direction::Atomic) {
      access.repeats = static_cast<std::uint16_t>(std::lround(access.repeats * sharing.atomic_crowding));
    }
  }
}

}  // namespace gpusim::sim
