#include "sim/exec/register_pool.hpp"

#include <fmt/format.h>

#include <map>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {

void RegisterPool::ask(std::span<const Wave> waves, const Wave& wave, std::uint32_t registers) {
  budgets_.resize(waves.size());
  budgets_[wave.index].wanted = registers;
}

// Waves that give registers up go first. One that has taken no role has those of the launch, until it ends.
std::uint64_t RegisterPool::grant(std::span<const Wave> waves) {
  const auto held_by = [&](std::size_t index) {
    const bool has_the_launchs = budgets_[index].held == 0 && waves[index].state != WaveState::Ended;
    return std::int64_t{has_the_launchs ? at_launch_ : budgets_[index].held};
  };
  std::int64_t spare = std::int64_t{at_launch_} * std::ssize(waves);
  for (std::size_t index = 0; index < budgets_.size(); ++index) {
    Budget& own = budgets_[index];
    if (own.wanted != 0 && own.wanted <= held_by(index)) own.held = own.wanted;
    spare -= held_by(index);
  }
  std::uint64_t granted = 0;
  for (std::size_t index = 0; index < budgets_.size(); ++index) {
    Budget& own = budgets_[index];
    if (own.wanted == own.held || own.wanted - held_by(index) > spare) continue;
    spare -= own.wanted - held_by(index);
    own.held = own.wanted;
    granted |= std::uint64_t{1} << index;
  }
  return granted;
}

std::string RegisterPool::demand(std::span<const Wave> waves) const {
  std::map<std::uint32_t, std::size_t> waves_with;
  for (std::size_t index = 0; index < waves.size(); ++index) {
    const std::uint32_t wanted = budgets_[index].wanted;
    ++waves_with[wanted != 0 || waves[index].state == WaveState::Ended ? wanted : at_launch_];
  }
  std::string terms;
  std::size_t sum = 0;
  for (const auto& [registers, count] : waves_with) {
    terms += fmt::format("{}{} x {}", terms.empty() ? "" : " + ", count, registers);
    sum += count * registers;
  }
  return fmt::format("{} average {}", terms, divide_up(sum, waves.size()));
}

}  // namespace gpusim::sim
