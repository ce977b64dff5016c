// What launches and copies leave in the last cache. It goes by pages and not by tags, so that a launch which is not
// timed can keep it up to date.
#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/run/footprint.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

class RecentLines {
 public:
  explicit RecentLines(const Arch& arch);

  // The pages are by rising number.
  void add(std::span<const TouchedPage> pages);
  void add(std::uint64_t address, std::uint64_t bytes);

  // The share of those lines that are held.
  double share_held(std::span<const TouchedPage> pages) const;
  // The oldest first.
  std::vector<LineId> lines() const;

 private:
  void add(TouchedPage page);

  int line_shift_;
  std::uint64_t capacity_;  // in TouchedPage's lines
  std::uint64_t held_ = 0;
  std::list<TouchedPage> pages_;  // the oldest first
  std::unordered_map<std::uint64_t, std::list<TouchedPage>::iterator> by_number_;
};

}  // namespace gpusim::sim
