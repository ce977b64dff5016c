// Takes a launch's census when it is first needed, and keeps it for the other budgets of a sweep.
#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <mutex>
#include <optional>

#include "sim/run/census.hpp"
#include "sim/run/regularity.hpp"

namespace gpusim::sim {

// Up to so many wave instructions, every block of a launch is executed.
inline constexpr std::uint64_t kDefaultCensusLimit = 500'000'000;
inline constexpr std::uint64_t kFewestCensusRounds = 4;

// Threads may share one.
class CensusTaker {
 public:
  // What the subject refers to must outlive it.
  CensusTaker(CensusSubject subject, unsigned threads) : subject_(std::move(subject)), threads_(threads) {}

  struct Scope {
    std::uint64_t round = 1;               // the blocks that the GPU holds at once
    std::uint64_t block_instructions = 0;  // of the first
    std::uint64_t limit = kDefaultCensusLimit;
    const std::vector<float>* executed = nullptr;  // each block's instructions, where they are known
  };

  // Of all blocks, or past the limit of some rounds if the rest are known to be like them. `progress` is told the share
  // that is done. Throws KernelFault.
  const Census& take(const Scope& scope, const std::function<void(double)>& progress);

 private:
  const Census& of_first(std::uint64_t blocks, const std::function<void(double)>& progress);
  const Census& of_first_block() {
    return of_first(1, [](double) {});
  }
  std::uint64_t blocks_to_start_with(const Scope& scope, double mean_instructions);
  const Census* of_executed_launch(const Scope& scope, const std::function<void(double)>& progress);
  const Census* of_regular_launch(const Scope& scope, const std::function<void(double)>& progress);

  CensusSubject subject_;
  unsigned threads_;
  std::mutex taking_;
  std::map<std::uint64_t, Census> taken_;  // by their blocks
  bool is_probed_ = false;
  std::optional<RegularWork> regular_;
  std::exception_ptr fault_;
};

}  // namespace gpusim::sim
