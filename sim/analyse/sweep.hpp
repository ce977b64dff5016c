// One kernel at several register budgets or values of its constants.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/support/error.hpp"
#include "sim/analyse/profile.hpp"
#include "sim/run/request.hpp"

namespace gpusim::sim {

// Times closer than this are a tie: the model cannot tell them apart.
inline constexpr double kTie = 0.02;

struct SweepPoint {
  RunRequest request;                            // it has no workload if the input could not be read
  std::map<std::string, std::string> constants;  // those that the sweep varies
  std::optional<Result> result;
  std::optional<Diagnostic> failure;  // why there is none; a point that comes with one is not run
  std::shared_ptr<Profile> profile;   // if given, it hears the run
  // The other budgets that gave this very build, and so have no point of their own.
  std::vector<std::uint32_t> same_code;
  // If the sweep splits the registers between roles: a block's waves in each, in the order of role_regs.
  std::vector<std::uint32_t> role_waves;

  const isa::CompileOptions& options() const { return request.build.compile; }
  // Whether its timing was stopped once it had lost. Its result is then an estimate.
  bool is_stopped() const { return result && result->timing.stopped_after; }
};

struct Sweep {
  std::vector<SweepPoint> points;
  std::size_t best = 0;      // the fastest; of equals, the one with no budget or the largest
  std::size_t baseline = 0;  // of the points that ran, the first with no budget, or else with the largest
  // Where today's build is best, the advice has the cap that keeps it so, whichever compiler made it.
  bool offers_pin = false;

  // These are for points that have a result.
  const Result& result(std::size_t point) const { return points[point].result.value(); }
  double speedup(std::size_t point, std::size_t over) const;
  bool beats(std::size_t point, std::size_t other) const { return speedup(point, other) > 1 + kTie; }
  bool ties(std::size_t point) const { return point != best && !beats(best, point); }
};

// The top of every occupancy step, from the largest budget down to a quarter of what the kernel takes under that one,
// or to the least that it can have. Where roles have budgets, they start at the count that it is launched with today.
// None for machine code, which has only the budget that it was built with.
std::vector<std::uint32_t> default_budgets(const Arch& arch, const Input& input, const BuildOptions& options);

// The same for scalar registers.
std::vector<std::uint32_t> default_scalar_budgets(const Arch& arch);

// Why a budget at which blocks wait for ever cannot be used. Throws the deadlock again unless the budget is to blame.
Diagnostic lack_of_room(const RunRequest& request, int blocks_per_sm, const Deadlock& deadlock);

// Sets `best` and `baseline` by the points' results. Throws InputError if none has one.
void choose_best(Sweep& swept);

// What becomes of a budget that has clearly lost to today's build. Only the default mode stops one, and only where the
// points are that build and other vector budgets.
enum class Losers : std::uint8_t { TimeToTheEnd, Stop };

// Runs the points, which share the threads and the progress. All have their code from one compiler. Budgets that
// give the same build are one point, which is the one with no budget if that is among them. Throws InputError if none
// of them can launch, and KernelFault.
Sweep sweep(std::vector<SweepPoint> points, unsigned threads, const Progress& progress = {},
            Losers losers = Losers::TimeToTheEnd);

}  // namespace gpusim::sim
