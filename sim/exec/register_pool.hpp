// The registers that a block's waves pass among them as they take roles.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/exec/wave.hpp"

namespace gpusim::sim {

class RegisterPool {
 public:
  // Registers are counted for each thread.
  explicit RegisterPool(std::uint32_t at_launch) : at_launch_(at_launch) {}
  std::uint32_t at_launch() const { return at_launch_; }

  void clear() { budgets_.clear(); }
  void ask(std::span<const Wave> waves, const Wave& wave, std::uint32_t registers);
  // Gives a bit for each wave that had been waiting, and now has what it asked for.
  std::uint64_t grant(std::span<const Wave> waves);

  std::uint32_t wanted_by(const Wave& wave) const { return budgets_[wave.index].wanted; }
  bool is_waiting(const Wave& wave) const { return budgets_[wave.index].held != wanted_by(wave); }
  // "4 x 40 + 8 x 240 average 174", of the waves and what each asks for or keeps. Some wave has asked.
  std::string demand(std::span<const Wave> waves) const;

 private:
  struct Budget {
    std::uint32_t held = 0;  // 0 until its first role
    std::uint32_t wanted = 0;
  };

  std::uint32_t at_launch_;
  std::vector<Budget> budgets_;  // by wave, once any has asked
};

}  // namespace gpusim::sim
