// The rules of well-known wave schedulers, written against the public header alone. They show that the interface is
// enough for each idea, and are not tuned to reproduce any paper's figures.
#pragma once

#include <algorithm>
#include <deque>
#include <gpusim/gpusim.hpp>
#include <set>
#include <tuple>

namespace gpusim::published {

using Choice = std::optional<std::size_t>;

// The ready wave of least rank; of equals, the oldest. `may_issue` can hold some back.
template <class Rank, class Filter>
Choice least(const SimdState& simd, const Rank& rank, const Filter& may_issue) {
  Choice best;
  for (std::size_t i = 0; i < simd.waves.size(); ++i) {
    if (simd.waves[i].is_ready && may_issue(i) && (!best || rank(i) < rank(*best))) best = i;
  }
  return best;
}

template <class Rank>
Choice least(const SimdState& simd, const Rank& rank) {
  return least(simd, rank, [](std::size_t) { return true; });
}

inline std::size_t turns_after(std::size_t index, std::size_t last, std::size_t count) {
  return (index + count - last - 1) % count;
}

struct LooseRoundRobin : WaveScheduler {
  Choice choose(const SimdState& simd) const override {
    return least(simd, [&](std::size_t i) { return turns_after(i, simd.last, simd.waves.size()); });
  }
};

struct GreedyThenOldest : WaveScheduler {
  Choice choose(const SimdState& simd) const override {
    return least(simd, [&](std::size_t i) { return i != simd.last; });
  }
};

// Two levels by fetch groups: round-robin in one group, until all of it stalls.
struct FetchGroups : WaveScheduler {
  static constexpr std::size_t kSize = 4;

  Choice choose(const SimdState& simd) const override {
    const std::size_t groups = (simd.waves.size() + kSize - 1) / kSize;
    return least(simd, [&](std::size_t i) {
      return std::pair((i / kSize + groups - simd.last / kSize) % groups,
                       turns_after(i % kSize, simd.last % kSize, kSize));
    });
  }
};

// Two levels by an active set: a wave leaves it at a long wait, and only its members issue.
class ActiveSet : public WaveScheduler {
 public:
  explicit ActiveSet(std::size_t size) : size_(size) {}

  Choice choose(const SimdState& simd) const override {
    const std::set<std::uint64_t> active = updated(simd);
    return least(
        simd, [&](std::size_t i) { return i != simd.last; },
        [&](std::size_t i) { return active.contains(simd.waves[i].id); });
  }
  void on_issue(const SimdState& simd, std::size_t) override { active_ = updated(simd); }

 private:
  std::set<std::uint64_t> updated(const SimdState& simd) const {
    std::set<std::uint64_t> active;
    for (const bool newcomers : {false, true}) {
      for (const ResidentWave& wave : simd.waves) {
        if (!wave.awaits_memory && !wave.is_at_barrier && active.size() < size_ &&
            (newcomers || active_.contains(wave.id)))
          active.insert(wave.id);
      }
    }
    return active;
  }

  std::size_t size_;
  std::set<std::uint64_t> active_;
};

// Block-aware, as in OWL: one block has priority, and neighbouring SMs prefer different ones.
class BlockAware : public WaveScheduler {
 public:
  explicit BlockAware(const SimdPlace& place) : sm_(place.sm), slots_(place.block_slots) {}

  Choice choose(const SimdState& simd) const override {
    return least(simd, [&](std::size_t i) {
      return std::pair((simd.waves[i].block_slot + sm_) % slots_, simd.waves[i].last_issue);
    });
  }

 private:
  std::uint32_t sm_;
  std::uint32_t slots_;
};

// Static wavefront limiting.
class WaveLimit : public WaveScheduler {
 public:
  explicit WaveLimit(std::ptrdiff_t limit) : limit_(limit) {}

  Choice choose(const SimdState& simd) const override {
    return least(
        simd, [&](std::size_t i) { return i != simd.last; },
        [&](std::size_t i) {
          return std::ranges::count(simd.waves.first(i), false, &ResidentWave::is_at_barrier) < limit_;
        });
  }

 private:
  std::ptrdiff_t limit_;
};

// Cache-conscious, as in CCWS. A miss on a line among a wave's victim tags is lost locality, and raises its score,
// which falls by one a cycle. Waves whose scores lie beyond a cutoff, summed from the highest down, may not load.
class CacheConscious : public WaveScheduler {
 public:
  explicit CacheConscious(const SimdPlace& place) : waves_(place.wave_slots) {}

  Choice choose(const SimdState& simd) const override {
    const auto score = [&](std::size_t i) {
      return kBaseScore + std::max(waves_[simd.waves[i].slot].raised_until, simd.cycle) - simd.cycle;
    };
    const auto may_issue = [&](std::size_t i) {
      if (simd.waves[i].kind != InstructionKind::Load) return true;
      std::uint64_t above = 0;
      for (std::size_t other = 0; other < simd.waves.size(); ++other)
        above += std::pair(score(other), i) > std::pair(score(i), other) ? score(other) : 0;
      return above < kBaseScore * simd.waves.size();
    };
    return least(
        simd, [&](std::size_t i) { return i != simd.last; }, may_issue);
  }

  void on_start(const ResidentWave& wave) override { waves_.at(wave.slot) = {}; }
  void on_l1_eviction(const L1Eviction& eviction) override {
    std::deque<std::uint64_t>& victims = waves_.at(eviction.slot).victims;
    victims.push_back(eviction.line);
    if (victims.size() > kVictimTags) victims.pop_front();
  }
  void on_l1_access(const L1Access& access) override {
    Wave& wave = waves_.at(access.slot);
    if (!access.is_hit && !access.is_write && std::erase(wave.victims, access.line) != 0)
      wave.raised_until = access.cycle + kLostLocalityScore;
  }

 private:
  static constexpr std::size_t kVictimTags = 64;
  static constexpr std::uint64_t kBaseScore = 100;
  static constexpr std::uint64_t kLostLocalityScore = 8000;

  struct Wave {
    std::deque<std::uint64_t> victims;
    std::uint64_t raised_until = 0;
  };
  std::vector<Wave> waves_;  // by slot
};

// Criticality-aware, as in CAWA: the wave that has stalled most, and that branches have left most to do, goes first.
class CriticalityAware : public WaveScheduler {
 public:
  explicit CriticalityAware(const SimdPlace& place) : paths_(place.wave_slots) {}

  Choice choose(const SimdState& simd) const override {
    return least(simd, [&](std::size_t i) {
      const ResidentWave& wave = simd.waves[i];
      const auto age = static_cast<double>(simd.cycle - wave.started), issued = static_cast<double>(wave.issued);
      return std::pair(i != simd.last, -(paths_[wave.slot].added * age / (issued + 1) + age - issued));
    });
  }
  void on_start(const ResidentWave& wave) override { paths_.at(wave.slot) = {}; }
  void on_issue(const SimdState& simd, std::size_t chosen) override {
    const ResidentWave& wave = simd.waves[chosen];
    Path& path = paths_.at(wave.slot);
    path.added += static_cast<double>(path.next) - wave.instruction;
    path.next = wave.instruction + 1;
  }

 private:
  struct Path {
    std::uint32_t next = 0;  // the instruction, unless a branch is taken
    double added = 0;        // instructions, by branches backwards less those forwards
  };
  std::vector<Path> paths_;  // by slot
};

// Barrier-aware, as in BAWS: first the block with most waves waiting.
struct MostWaitingFirst : WaveScheduler {
  Choice choose(const SimdState& simd) const override {
    return least(simd, [&](std::size_t i) { return std::pair(~simd.waves[i].block_waves_at_barrier, i != simd.last); });
  }
};

// Synchronisation-aware, as in SAWS: first the block that came to its barrier first, on whichever SIMD.
class FirstToBarrier : public WaveScheduler {
 public:
  explicit FirstToBarrier(const SimdPlace& place)
      : arrivals_(place.first != nullptr ? static_cast<FirstToBarrier*>(place.first)->arrivals_
                                         : std::make_shared<std::vector<std::uint64_t>>(place.block_slots)) {}

  Choice choose(const SimdState& simd) const override {
    return least(simd, [&](std::size_t i) {
      const ResidentWave& wave = simd.waves[i];
      return std::pair(wave.block_waves_at_barrier > 0 ? (*arrivals_)[wave.block_slot] : UINT64_MAX, i != simd.last);
    });
  }
  void on_issue(const SimdState& simd, std::size_t chosen) override {
    const ResidentWave& wave = simd.waves[chosen];
    if (wave.kind == InstructionKind::Barrier && wave.block_waves_at_barrier == 0)
      arrivals_->at(wave.block_slot) = simd.cycle;
  }

 private:
  std::shared_ptr<std::vector<std::uint64_t>> arrivals_;  // by block slot
};

}  // namespace gpusim::published
