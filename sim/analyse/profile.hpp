// What pictures of a run are drawn from. Its size does not grow with the run's length.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/timing/observer.hpp"

namespace gpusim::sim {

// Activities in groups few enough to tell apart by colour.
enum class Phase : std::uint8_t { Issue, Ready, Arithmetic, Shared, Memory, Spill, Barrier };
inline constexpr std::size_t kPhases = 7;
using PhaseCycles = std::array<Cycles, kPhases>;

Phase phase_of(Activity activity);

// The waves of one SIMD over a stretch of time, in bins of equal length. A new wave takes the first free row.
struct Timeline {
  Instant from = kStart;
  Cycles bin_cycles{1};
  std::vector<std::vector<PhaseCycles>> rows;

  std::size_t bins() const;
  // With every `factor` bins added into one.
  Timeline coarser(std::size_t factor) const;
};

class Profile final : public Observer {
 public:
  void on_wave(const WaveSpan& span) override;
  void on_block(const BlockSpan& span) override;

  // By pc, up to the last instruction that ran: the cycles that waves spent issuing it or waiting to.
  const std::vector<PhaseCycles>& instructions() const { return instructions_; }
  const Timeline& whole_run() const { return whole_run_; }
  // A short stretch from between a quarter and a half of the way through, when the start is over.
  Timeline close_up() const;

 private:
  std::size_t row_of(const WavePlace& wave);

  std::vector<PhaseCycles> instructions_;
  std::optional<WavePlace> watched_;
  std::vector<std::optional<WavePlace>> occupants_;  // by row
  Timeline whole_run_;
  // The run's length is not known until it ends, so one starts at each doubling of the time.
  std::vector<Timeline> close_ups_;
};

}  // namespace gpusim::sim
