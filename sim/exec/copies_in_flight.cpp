#include "sim/exec/copies_in_flight.hpp"

#include <algorithm>

namespace gpusim::sim {

void CopiesInFlight::clear() {
  for (const Copy& copy : copies_) count(copy, -1);
  copies_.clear();
}

void CopiesInFlight::count(const Copy& copy, std::uint16_t change) {
  std::uint16_t* const counts = (copy.fills ? filling_ : reading_).data();
  const std::size_t end = copy.end / kChunkBytes;
  for (std::size_t chunk = copy.first / kChunkBytes; chunk < end; ++chunk) counts[chunk] += change;
}

void CopiesInFlight::add(const Copy& copy) {
  if (copy.first == copy.end) return;
  if (filling_.size() < copy.end / kChunkBytes) {
    filling_.resize(copy.end / kChunkBytes);
    reading_.resize(filling_.size());
  }
  // A loop that never waits must not make the list grow.
  const auto same = std::ranges::find_if(copies_, [&](const Copy& other) {
    return other.first == copy.first && other.end == copy.end && other.fills == copy.fills && other.owner == copy.owner;
  });
  if (same != copies_.end()) {
    *same = copy;
    return;
  }
  count(copies_.emplace_back(copy), 1);
}

void CopiesInFlight::grow_older(bool fills, std::uint32_t owner) {
  for (Copy& copy : copies_) copy.age += copy.fills == fills && copy.owner == owner ? 1 : 0;
}

void CopiesInFlight::finish(bool fills, std::uint32_t owner, std::uint32_t keeps) {
  std::erase_if(copies_, [&](const Copy& copy) {
    const bool is_done = copy.fills == fills && copy.owner == owner && copy.age > keeps;
    if (is_done) count(copy, -1);
    return is_done;
  });
}

void CopiesInFlight::complete_phase(std::uint32_t mbarrier) { grow_older(true, mbarrier); }
void CopiesInFlight::observe(std::uint32_t mbarrier) { finish(true, mbarrier, 0); }
void CopiesInFlight::commit(std::uint32_t wave) { grow_older(false, wave); }
void CopiesInFlight::wait(std::uint32_t wave, std::uint32_t keeps) { finish(false, wave, keeps); }

const CopiesInFlight::Copy* CopiesInFlight::find_clash(std::uint32_t first, std::uint32_t end, bool writes,
                                                       std::uint32_t mbarrier) const {
  const auto found = std::ranges::find_if(copies_, [&](const Copy& copy) {
    if (std::max(copy.first, first) >= std::min(copy.end, end)) return false;
    return copy.fills ? copy.owner != mbarrier || copy.age > 0 : writes;
  });
  return found == copies_.end() ? nullptr : &*found;
}

}  // namespace gpusim::sim
