// Runs built variants side by side, and takes their outputs to the vote.
#pragma once

#include <span>
#include <vector>

#include "sim/analyse/output_vote.hpp"
#include "sim/analyse/shared_work.hpp"

namespace gpusim::sim {

// Starts the failure of a variant that faults.
inline constexpr std::string_view kFaultPrefix = "kernel fault: ";

class VariantRunner {
 public:
  // With no vote, outputs are not looked at.
  VariantRunner(std::span<Variant> variants, OutputVote* vote, std::vector<std::string> outputs, unsigned threads);

  // In `mode`, or else each in its own. A functional run leaves the result as it is. A variant that faults fails.
  // Where a run executes every block of a variant that has not been heard, the vote hears it at no further cost.
  void run(const std::vector<std::size_t>& chosen, std::optional<RunMode> mode, const Progress& progress);

  bool was_heard(std::size_t variant) const { return states_[variant].was_heard; }
  bool has_faulted(std::size_t variant) const { return states_[variant].has_faulted; }

 private:
  struct State {
    bool was_heard = false;
    bool has_faulted = false;
  };

  std::optional<Outputs> run_one(std::size_t variant, RunRequest request, SharedWork& work);

  std::span<Variant> variants_;
  OutputVote* vote_;
  std::vector<std::string> outputs_;
  unsigned threads_;
  std::vector<State> states_;
};

}  // namespace gpusim::sim
