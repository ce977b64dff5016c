// The tags of a set-associative, sectored cache that replaces the least recently used line.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/exec/host_cache.hpp"
#include "sim/exec/short_vectors.hpp"
#include "sim/timing/memory/line_hash.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// Four bytes, since the tags of a whole GPU must stay in the host's caches.
class LineState {
 public:
  static constexpr std::uint32_t kStampMask = (1U << 24) - 1;

  constexpr LineState() = default;
  // Only the low bits of the stamp are kept.
  constexpr LineState(std::uint64_t stamp, unsigned valid, unsigned dirty = 0)
      : bits_(static_cast<std::uint32_t>(stamp) << 2 * kMostSectors | dirty << kMostSectors | valid) {}

  // Finds the line's last fill: its arrival time in L2, and its request's number in L1.
  constexpr std::uint32_t stamp() const { return bits_ >> 2 * kMostSectors; }
  constexpr unsigned valid() const { return bits_ & kAll; }
  constexpr unsigned dirty() const { return bits_ >> kMostSectors & kAll; }
  constexpr unsigned partly_written() const { return dirty() & ~valid(); }

  constexpr void set_stamp(std::uint64_t stamp) { *this = {stamp, valid(), dirty()}; }
  constexpr void add(unsigned valid, unsigned dirty = 0) { bits_ |= dirty << kMostSectors | valid; }

 private:
  static constexpr std::uint32_t kAll = (1U << kMostSectors) - 1;
  std::uint32_t bits_ = 0;
};

struct CacheLine {
  LineId id = 0;
  LineState state;
};

// `Width` ways are searched at once; it changes no result.
template <std::uint32_t Width>
class Cache {
 public:
  // Holds at least one line.
  Cache(std::int64_t lines, int ways)
      : ways_(static_cast<std::uint32_t>(std::clamp<std::int64_t>(lines, 1, ways))),
        sets_(static_cast<std::uint32_t>(std::max<std::int64_t>(lines / ways_, 1))),
        groups_per_set_((ways_ + Width - 1) / Width),
        way_bits_(~0U >> (kMostWays - ways_)),
        oldest_(ByteVector{} + static_cast<std::int8_t>(ways_ - 1)),
        groups_(std::size_t{sets_} * groups_per_set_) {
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      for (std::uint32_t i = 0; i < sizeof(ByteVector); ++i)
        groups_[group].ages[i] = static_cast<std::int8_t>(i < Width ? group % groups_per_set_ * Width + i : kMostWays);
    }
  }

  // Makes the line the most recent of its set. If it was absent it has no valid sector, and `victim` was evicted.
  LineState& touch(LineId id, CacheLine& victim) {
    Group* const set = set_of(id);
    return groups_per_set_ == 1 ? touch_in(std::span<Group, 1>(set, 1), id, victim) : touch_in_several(set, id, victim);
  }

  LineState& touch(LineId id) {
    CacheLine victim;
    return touch(id, victim);
  }

  void invalidate(LineId id, Sectors sectors) {
    const std::span set(set_of(id), groups_per_set_);
    const std::uint32_t found = find(set, id);
    if (found == 0) return;
    LineState& state = set[std::countr_zero(found) / Width].states[std::countr_zero(found) % Width];
    state = {state.stamp(), state.valid() & ~sectors, state.dirty()};
  }

  // Calls `action(id, state)` for the least recently used line of a kind, if the set of `id` has more than `most`.
  template <class Kind, class Action>
  void for_excess_line(LineId id, int most, const Kind& is_of_kind, const Action& action) {
    const std::span set(set_of(id), groups_per_set_);
    std::uint32_t count = 0, oldest = 0;  // its age above its way
    for (std::uint32_t first = 0; const Group& group : set) {
      for (const LineState state : group.states) count += is_of_kind(state) ? 1 : 0;
      const auto ages = std::bit_cast<std::array<std::uint8_t, sizeof(ByteVector)>>(group.ages);
      for (std::uint32_t i = 0; i < Width; ++i)
        oldest = std::max(oldest, (ages[i] * kMostWays + first + i) & (is_of_kind(group.states[i]) ? ~0U : 0));
      first += Width;
    }
    Group& own = set[oldest % kMostWays / Width];
    if (std::cmp_greater(count, most)) action(own.ids[oldest % Width], own.states[oldest % Width]);
  }

  void prefetch(LineId id) { prefetch_host(set_of(id), sizeof(Group)); }

 private:
  static constexpr std::uint32_t kMostWays = 32;

  struct Group {
    std::array<LineId, Width> ids{};
    std::array<LineState, Width> states;
    // 0 for the most recently used. Places past the last way keep their numbers, and so are never replaced.
    ByteVector ages{};
  };

  Group* set_of(LineId id) { return &groups_[even_hash(id, sets_) * groups_per_set_]; }

  // Both give a bit for each way.
  template <std::size_t Groups, class Test>
  std::uint32_t ways_where(std::span<Group, Groups> set, const Test& test) const {
    std::uint32_t ways = 0;
    for (std::size_t group = 0; group < set.size(); ++group) ways |= test(set[group]) << group * Width;
    return ways & way_bits_;
  }
  template <std::size_t Groups>
  std::uint32_t find(std::span<Group, Groups> set, LineId id) const {
    return ways_where(set, [&](const Group& group) { return places_of<Width>(group.ids.data(), id); });
  }

  template <std::size_t Groups>
  LineState& touch_in(std::span<Group, Groups> set, LineId id, CacheLine& victim) {
    const auto place = [&](std::uint32_t ways) {
      const std::uint32_t way = std::countr_zero(ways);
      return Groups == 1 ? std::pair(set.data(), way) : std::pair(&set[way / Width], way % Width);
    };
    const auto make_newest = [&](ByteVector age) {
      for (Group& group : set) group.ages = (group.ages - (group.ages < age)) & (group.ages != age);
    };
    if (const std::uint32_t found = find(set, id); found != 0) {
      const auto [group, way] = place(found);
      make_newest(ByteVector{} + group->ages[way]);
      victim = {};
      return group->states[way];
    }
    const auto [group, way] = place(ways_where(set, [&](const Group& one) { return top_bits(one.ages == oldest_); }));
    make_newest(oldest_);
    victim = {std::exchange(group->ids[way], id), std::exchange(group->states[way], {})};
    return group->states[way];
  }

  [[gnu::noinline]] LineState& touch_in_several(Group* set, LineId id, CacheLine& victim) {
    return touch_in(std::span(set, groups_per_set_), id, victim);
  }

  std::uint32_t ways_;
  std::uint32_t sets_;
  std::uint32_t groups_per_set_;
  std::uint32_t way_bits_;
  ByteVector oldest_;
  std::vector<Group> groups_;
};

}  // namespace gpusim::sim
