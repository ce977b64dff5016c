// A run's wave-cycles, split by the roles that its waves took.
#pragma once

#include <vector>

#include "sim/run/simulate.hpp"

namespace gpusim::sim {

struct RoleCost {
  std::string name;
  std::optional<std::uint32_t> max_regs;
  double waves_per_block = 0;
  double issued_share = 0;                               // of all issue cycles
  std::array<double, kActivityNames.size()> activity{};  // shares of the role's own wave-cycles
};

// Listens to a timed run of the program, which must outlive it.
class RoleCosts final : public Observer {
 public:
  explicit RoleCosts(const isa::Program& program);

  void on_wave(const WaveSpan& span) override;
  void on_block(const BlockSpan&) override { ++blocks_; }

  // Leaves out what waves do before they take a role.
  std::vector<RoleCost> costs() const;

 private:
  struct Tally {
    std::uint64_t waves = 0;
    std::array<Cycles, kActivityNames.size()> cycles{};
  };
  struct Occupant {
    std::uint64_t block = 0;
    Tally* role = nullptr;
  };

  const isa::Function& kernel_;
  std::vector<CodeOrigin> code_;
  std::vector<Tally> tallies_;                // beside kernel_.roles
  std::vector<std::vector<Occupant>> slots_;  // by SM
  std::uint64_t blocks_ = 0;
};

}  // namespace gpusim::sim
