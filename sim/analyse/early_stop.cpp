// A run's first part may be unlike the rest, so its pace is never carried forward to decide. The time so far is added
// to the least that the remaining work could take, were its spills free. The pace only gives the estimate that is
// shown. docs/guide/sweeps.md has the rule.
#include "sim/analyse/early_stop.hpp"

#include <algorithm>
#include <utility>

#include "sim/analyse/rates.hpp"

namespace gpusim::sim {
namespace {

// A run that seems less than so many times slower is near its end, and its exact time is worth the rest.
constexpr double kLeastEstimatedSlowdown = 1.25;

// Summing the counters costs more than a window, so that is done each time the run is a twentieth longer.
class CheckTimes {
 public:
  bool is_first() const { return next_ == kFirst; }
  bool is_due(Cycles now) {
    if (now < next_) return false;
    next_ = now + now / 20;
    return true;
  }

 private:
  static constexpr Cycles kFirst{1000};
  Cycles next_ = kFirst;
};

// The executor runs ahead of the timing, so only the cycles tell what has issued.
WorkDone work_in(const Counters& counters, std::uint64_t blocks) {
  std::uint64_t executed = 0;
  for (const InstructionCounters& counts : counters.instructions) executed += counts.executions;
  const double issue_cycles = counters.cycles_in(Activity::Issue).real() / static_cast<double>(blocks);
  return {issue_cycles, issue_cycles * (1 - share_of(counters.memory[Traffic::Spill].all_accesses(), executed)),
          counters.all_wave_cycles().real() / static_cast<double>(blocks)};
}

std::uint64_t timed_blocks(const GpuPlan& plan, std::uint64_t grid_blocks) {
  return plan.blocks.empty() ? grid_blocks : plan.blocks.size();
}

class LossTest {
 public:
  LossTest(const Arch& arch, const Yardstick& todays, int waves_per_sm)
      : arch_(arch),
        todays_(todays),
        blocks_(todays.timing.grid.count()),
        whole_(work_in(todays.timing.counters, blocks_)),
        waves_per_sm_(waves_per_sm) {}

  // Gives the share of its time that the run seems to have spent.
  std::optional<double> share_done_if_lost(const RunSoFar& run) const {
    const std::uint64_t timed = timed_blocks(run.plan, blocks_);
    const WorkDone work = work_in(run.counters(), timed);
    if (work.kernel_issue_cycles <= 0) return std::nullopt;
    const double most_done = std::min(1.0, work.kernel_issue_cycles / whole_.kernel_issue_cycles);
    const double likely_done = likely_share(work, run.plan.block_instructions, most_done);
    // Over 1 where a sample leaves out the later rounds of a long grid. Its blocks are then known to be alike, and the
    // rounds left out are taken to run at most twice as fast.
    const double stretch =
        std::max(1.0, share_of(blocks_ * run.plan.sms, timed * std::min<std::uint64_t>(arch_.sms, blocks_)));
    const double overhead = arch_.dispatch.launch_overhead.real(), todays = todays_.timing.cycles.real();
    const double least = overhead + run.cycles.real() * (1 + stretch) / 2 + least_cycles_left(most_done) / stretch;
    const double estimate = overhead + run.cycles.real() * stretch / likely_done;
    const bool has_lost = kLeastContender * least > todays && estimate > kLeastEstimatedSlowdown * todays;
    return has_lost ? std::optional(likely_done) : std::nullopt;
  }

 private:
  // A tight budget also adds moves, which the first block shows. A start that is slow today counts for more.
  double likely_share(const WorkDone& work, std::uint64_t first_block_instructions, double most_done) const {
    const double growth = share_of(first_block_instructions, todays_.history.first_block_instructions);
    const double done =
        growth > 0 ? std::min(most_done, work.issue_cycles / (growth * whole_.issue_cycles)) : most_done;
    return std::clamp(wave_cycles_at(done) / whole_.wave_cycles, done, 1.0);
  }

  // No SIMD issues faster than its peak, and no wave with fewer registers and more rivals runs faster than today's.
  double least_cycles_left(double done) const {
    // Only a census shows that blocks do not wait for each other, or do more work for being late.
    if (todays_.timing.mode != RunMode::Sampled) return 0;
    const double simd_cycles =
        whole_.kernel_issue_cycles * (1 - done) * share_of(arch_.issue.simd_interval, arch_.issue.wave_interval);
    const double wave_cycles = whole_.wave_cycles - most_wave_cycles_done(done);
    return std::max(simd_cycles / arch_.target.simds, wave_cycles / waves_per_sm_) * share_of(blocks_, arch_.sms);
  }

  // What today's waves spent on that share of the work. It is more than its share if the grid's first blocks are the
  // slow ones, or if a block's first instructions are, of which a fuller GPU does more at the start.
  double most_wave_cycles_done(double done) const {
    const double more_waves = std::max(1.0, waves_per_sm_ / rates_of(arch_, todays_.timing).achieved_waves_per_sm);
    return std::max({done * whole_.wave_cycles, wave_cycles_at(done), more_waves * wave_cycles_at(done / more_waves)});
  }

  double wave_cycles_at(double done) const {
    const std::vector<WorkDone>& work = todays_.history.work;
    const auto later = std::ranges::find_if(
        work, [&](const WorkDone& then) { return then.kernel_issue_cycles >= done * whole_.kernel_issue_cycles; });
    return later == work.end() ? whole_.wave_cycles : later->wave_cycles;
  }

  const Arch& arch_;
  const Yardstick& todays_;
  std::uint64_t blocks_;
  WorkDone whole_;
  double waves_per_sm_;
};

}  // namespace

// A run that starts again does so with a new copy of its cutoff.
Cutoff recording_into(RunHistory& history, std::uint64_t grid_blocks) {
  return [&history, grid_blocks, checks = CheckTimes()](const RunSoFar& run) mutable -> std::optional<double> {
    if (checks.is_first()) history = {run.plan.block_instructions};
    if (checks.is_due(run.cycles)) history.work.push_back(work_in(run.counters(), timed_blocks(run.plan, grid_blocks)));
    return std::nullopt;
  };
}

Cutoff stopping_once_lost(const Arch& arch, int waves_per_sm, std::function<const Yardstick*()> yardstick) {
  return [&arch, waves_per_sm, yardstick = std::move(yardstick), checks = CheckTimes()](const RunSoFar& run) mutable {
    const Yardstick* todays = checks.is_due(run.cycles) ? yardstick() : nullptr;
    return todays == nullptr ? std::nullopt : LossTest(arch, *todays, waves_per_sm).share_done_if_lost(run);
  };
}

}  // namespace gpusim::sim
