// A timeline in the Chrome trace format, which Perfetto opens: the waves of one SM, and the blocks of all.
#pragma once

#include <string>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/observer.hpp"

namespace gpusim::report {

class Trace final : public sim::Observer {
 public:
  static constexpr std::size_t kMostWaveSpans = 150'000;
  static constexpr std::size_t kMostBlocks = 20'000;

  void on_wave(const sim::WaveSpan& span) override;
  void on_block(const sim::BlockSpan& span) override;

  bool is_cut() const { return waves_.size() == kMostWaveSpans || blocks_.size() == kMostBlocks; }

  // A cycle is written as a nanosecond, the finest that the format keeps.
  std::string json(const sim::Arch& arch, const isa::Program& program) const;

 private:
  std::vector<sim::WaveSpan> waves_;
  std::vector<std::size_t> latest_;  // by slot: its last span's index, plus one
  std::vector<sim::BlockSpan> blocks_;
};

}  // namespace gpusim::report
