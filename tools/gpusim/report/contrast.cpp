#include "tools/gpusim/report/contrast.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "isa/support/rounding.hpp"
#include "sim/analyse/matrix_share.hpp"
#include "sim/analyse/rates.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/resident_waves.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

using sim::Activity;

// A ratio of two counts that is worth naming as a cause.
constexpr double kNotable = 1.05;
// Of the resident waves; with fewer, it is the grid that decides how many there are.
constexpr double kLeastFilled = 0.6;
constexpr double kMostlyHits = 0.8;
// The same as kNotable, for how well a launch's shape uses the GPU.
constexpr double kNotableWaste = 1.1;
// For counts that are a cause only when they differ widely.
constexpr double kMuchMore = 1.25;
// A matrix pipe that is busy for this share of the time is what the kernel is about.
constexpr double kMatrixBound = 0.25;

bool is_latency(Activity activity) {
  return sim::phase_of(activity) != sim::Phase::Issue && sim::phase_of(activity) != sim::Phase::Ready;
}

// "40% more instructions" or "8.0x the instructions".
std::string increase(double ratio, std::string_view things) {
  return ratio < 2 ? fmt::format("{} more {}", percent(ratio - 1), things)
                   : fmt::format("{:.1f}x the {}", ratio, things);
}

// One run, as the sentences see it.
struct Contender {
  Contender(const sim::Arch& arch, const sim::Result& result)
      : build(result.build),
        timing(result.timing),
        memory(timing.counters.memory),
        rates(sim::rates_of(arch, timing)),
        spilled(spilled_bytes(build)),
        has_small_grid(resident_waves(arch, result) < build.occupancy.waves_per_sm) {}

  // The part of the run's length that a wave's place spends so.
  double cycles(Activity activity) const { return rates.share(activity) * timing.cycles.real(); }
  // Whether the occupancy limit is a fair count of the waves that ran.
  bool fills_the_sm() const {
    return !has_small_grid && rates.achieved_waves_per_sm >= kLeastFilled * build.occupancy.waves_per_sm;
  }

  // A round is as many blocks as the GPU holds at once.
  std::uint64_t round(const sim::Arch& arch) const {
    return std::uint64_t{1} * arch.sms * build.occupancy.blocks_per_sm;
  }
  // The share of the places that have a block, if they are filled so many at a time.
  double fill(std::uint64_t places) const {
    return sim::share_of(timing.grid.count(), round_up(timing.grid.count(), places));
  }
  double lanes_in_use(const sim::Arch& arch) const {
    return sim::share_of(build.usage.block_threads, round_up(build.usage.block_threads, arch.target.wave_size));
  }

  bool spills(isa::SpillRoute route, int least_loop_depth) const {
    return std::ranges::any_of(build.compiled.program.functions, [&](const isa::Function& function) {
      return std::ranges::any_of(function.spills, [&](const isa::SpilledValue& value) {
        return value.route == route && value.loop_depth >= least_loop_depth;
      });
    });
  }
  bool spills_in_a_loop() const { return spills(isa::SpillRoute::Scratch, 1) || spills(isa::SpillRoute::Shared, 1); }

  const sim::Build& build;
  const sim::Timing& timing;
  const sim::MemoryCounters& memory;
  sim::Rates rates;
  std::uint32_t spilled;
  bool has_small_grid;
};

class Contrast {
 public:
  Contrast(const sim::Arch& arch, const sim::Result& winner, const sim::Result& loser)
      : arch_(arch), winner_(arch, winner), loser_(arch, loser) {}

  std::string reason() const {
    const int gained = waves_gained();
    const Activity grown = activity_that_grows();
    const std::string waves = more_waves(gained);
    const std::string_view verb_ending = gained == 1 && both_fill_the_sm() ? "s" : "";
    if (gained > 0 && is_latency(grown) && loser_.spilled <= winner_.spilled) {
      return fmt::format("{} hide{} {}{}", waves, verb_ending, latency_name(grown), winners_spills());
    }
    if (gained > 0 && loser_.spilled <= winner_.spilled && !extra_work(grown)) {
      return fmt::format("{} leave{} fewer cycles with nothing to issue{}", waves, verb_ending, winners_spills());
    }
    return fmt::format("{}that one {}", gained < 0 ? fmt::format("for {}, ", waves) : "", losers_cost(grown));
  }

  // The two most telling causes: the launch's shape, what happens within an SM, or else the stall that grows most.
  std::string losers_faults() const {
    constexpr std::size_t kMostCauses = 2;
    const Activity grown = activity_that_grows();
    std::vector<std::optional<std::string>> in_the_sm{more_spills(), fewer_waves(grown), extra_work(grown),
                                                      more_fetches(grown)};
    std::erase(in_the_sm, std::nullopt);
    std::vector<std::string> causes;
    if (const std::optional<std::string> of_shape = idle_sms()) causes.push_back(*of_shape);
    if (const std::optional<std::string> of_shape = idle_lanes()) causes.push_back(*of_shape);
    for (const std::optional<std::string>& cause : in_the_sm) causes.push_back(cause.value());
    if (causes.empty() || (in_the_sm.empty() && loser_.cycles(grown) > kMuchMore * winner_.cycles(grown)))
      causes.push_back(extra_time(grown));
    causes.resize(std::min(causes.size(), kMostCauses));
    return fmt::format("{}{}", fmt::join(causes, "; "), idle_matrix_pipe());
  }

 private:
  std::optional<std::string> idle_sms() const {
    const sim::Words& words = sim::words_of(arch_);
    const std::uint64_t blocks = loser_.timing.grid.count(), sms = arch_.sms, round = loser_.round(arch_);
    if (winner_.fill(sms) > kNotableWaste * loser_.fill(sms) && blocks < sms)
      return fmt::format("leaves {} of {} idle with a grid of {}", sms - blocks, counted(sms, words.sm),
                         grouped(blocks));
    if (winner_.fill(sms) > kNotableWaste * loser_.fill(sms) && blocks <= round)
      return fmt::format("spreads {} unevenly over {}", counted(blocks, words.block), counted(sms, words.sm));
    // A thin last round is still shorter than a full one if several blocks share an SM.
    const bool matters = winner_.fill(sms) > kNotableWaste * loser_.fill(sms) ||
                         (blocks < 3 * round && loser_.fill(round) < kLeastFilled &&
                          winner_.fill(winner_.round(arch_)) > kNotableWaste * loser_.fill(round));
    if (blocks <= round || !matters) return std::nullopt;
    return fmt::format("ends with a round of {} where {} fit", counted(blocks % round, words.block), grouped(round));
  }

  std::optional<std::string> idle_lanes() const {
    if (winner_.lanes_in_use(arch_) <= kNotableWaste * loser_.lanes_in_use(arch_)) return std::nullopt;
    return fmt::format("leaves {} of its lanes empty with {}", percent(1 - loser_.lanes_in_use(arch_)),
                       counted(loser_.build.usage.block_threads, "thread"));
  }

  std::optional<std::string> more_spills() const {
    if (loser_.spilled <= winner_.spilled) return std::nullopt;
    return fmt::format("spills {} bytes{}", loser_.spilled, loser_.spills_in_a_loop() ? " (some inside a loop)" : "");
  }

  std::optional<std::string> fewer_waves(Activity grown) const {
    if (waves_gained() <= 0 || (!is_latency(grown) && extra_work(grown))) return std::nullopt;
    const sim::Words& words = sim::words_of(arch_);
    const auto waves = [&](const Contender& run) {
      return both_fill_the_sm() ? run.build.occupancy.waves_per_sm : std::lround(run.rates.achieved_waves_per_sm);
    };
    if (sim::share_of(waves(winner_), waves(loser_)) < kNotableWaste) return std::nullopt;
    const double grid_allows =
        sim::share_of(loser_.timing.grid.count(), loser_.round(arch_)) * loser_.build.occupancy.waves_per_sm;
    std::string limit = limiters_of(arch_, loser_.build.occupancy);
    if (!loser_.fills_the_sm()) {
      limit = loser_.rates.achieved_waves_per_sm >= kLeastFilled * grid_allows
                  ? "the size of the grid"
                  : fmt::format("how fast {}s start", words.block);
    }
    return fmt::format("has {} per {} against {}, limited by {}", counted(waves(loser_), words.wave), words.sm,
                       waves(winner_), limit);
  }

  // Smaller tiles reuse less, which shows in L2 before it does in DRAM.
  std::optional<std::string> more_fetches(Activity grown) const {
    const double ratio = sim::share_of(loser_.memory.l2_read_sectors, winner_.memory.l2_read_sectors);
    const bool waits = grown == Activity::Memory || grown == Activity::MemoryQueue || grown == Activity::Mbarrier ||
                       grown == Activity::Barrier;
    if (ratio < kMuchMore || !waits || extra_work(grown)) return std::nullopt;
    return "causes " + increase(ratio, "reads of L2");
  }

  std::string idle_matrix_pipe() const {
    const double best = sim::matrix_share(arch_, winner_.build, winner_.timing);
    const double own = sim::matrix_share(arch_, loser_.build, loser_.timing);
    if (best < kMatrixBound || best < kNotable * own) return "";
    return fmt::format("; its {} pipe is busy {} of the time against {}",
                       arch_.vocabulary == sim::Vocabulary::Amd ? "matrix" : "tensor", percent(own), percent(best));
  }

  bool both_fill_the_sm() const { return winner_.fills_the_sm() && loser_.fills_the_sm(); }

  // "4 more warps" where the occupancy limits tell the difference, and otherwise the waves that were achieved.
  std::string more_waves(int gained) const {
    const sim::Words& words = sim::words_of(arch_);
    if (both_fill_the_sm()) return counted(std::abs(gained), fmt::format("more {}", words.wave));
    const auto [fewer, more] = std::minmax(winner_.rates.achieved_waves_per_sm, loser_.rates.achieved_waves_per_sm);
    return fmt::format("more {}s ({:.1f} per {} against {:.1f})", words.wave, more, words.sm, fewer);
  }

  int waves_gained() const {
    const int resident = winner_.build.occupancy.waves_per_sm - loser_.build.occupancy.waves_per_sm;
    const bool same_launch = winner_.timing.grid == loser_.timing.grid &&
                             winner_.build.usage.block_threads == loser_.build.usage.block_threads;
    if (both_fill_the_sm() || (same_launch && resident == 0)) return resident;
    const double achieved = winner_.rates.achieved_waves_per_sm - loser_.rates.achieved_waves_per_sm;
    const bool differs = std::abs(achieved) > (1 - kLeastFilled) / 2 * loser_.rates.achieved_waves_per_sm;
    return differs ? static_cast<int>(std::lround(achieved)) : 0;
  }

  Activity activity_that_grows() const {
    return std::ranges::max(sim::activities_by_time(loser_.timing.counters), {},
                            [&](Activity activity) { return loser_.cycles(activity) - winner_.cycles(activity); });
  }

  std::string latency_name(Activity stall) const {
    switch (stall) {
      case Activity::Memory:
        return loser_.rates.l1_hit_rate < kMostlyHits && loser_.rates.l2_hit_rate < kMostlyHits ? "DRAM latency"
                                                                                                : "cache latency";
      case Activity::Shared: return fmt::format("{} latency", sim::words_of(arch_).shared);
      case Activity::Constant: return "the latency of constant loads";
      case Activity::Dependency: return "arithmetic latency";
      case Activity::Barrier: return "the waits at barriers";
      default: return fmt::format("the main stall ({})", phrase_for(arch_, stall));
    }
  }

  std::string winners_spills() const {
    if (winner_.spilled == 0)
      return fmt::format(", and nothing is spilled{}",
                         winner_.spills(isa::SpillRoute::Accumulator, 0) ? " to memory" : "");
    if (!winner_.spills_in_a_loop()) return fmt::format("; the {} spilled bytes are outside any loop", winner_.spilled);
    return fmt::format("; the {} spilled bytes cost less, with {} of the cycles", winner_.spilled,
                       percent(winner_.rates.share(Activity::Spill)));
  }

  std::string losers_cost(Activity grown) const {
    std::vector<std::string> costs;
    if (const std::optional<std::string> spills = more_spills()) {
      costs.push_back(*spills);
    } else if (loser_.spills(isa::SpillRoute::Accumulator, 0) && !winner_.spills(isa::SpillRoute::Accumulator, 0)) {
      costs.emplace_back("parks values in AGPRs");
    }
    costs.push_back(extra_work(grown).value_or(extra_time(grown)));
    return listed(costs);
  }

  // The count that lies behind the activity, if that has grown too.
  std::optional<std::string> extra_work(Activity grown) const {
    const auto dram_bytes = [](const Contender& run) {
      return run.memory.dram_read_bytes + run.memory.dram_write_bytes;
    };
    const auto l2_sectors = [](const Contender& run) {
      return run.memory.l2_read_sectors + run.memory.l2_write_sectors;
    };
    const auto transactions = [&](sim::Traffic space) {
      return sim::share_of(loser_.memory[space].transactions, winner_.memory[space].transactions);
    };
    double ratio = sim::share_of(loser_.timing.wave_instructions, winner_.timing.wave_instructions);
    std::string work = "issues " + increase(ratio, "instructions");
    if (grown == Activity::Memory || grown == Activity::MemoryQueue || grown == Activity::Drain) {
      ratio = sim::share_of(dram_bytes(loser_), dram_bytes(winner_));
      work = "causes " + increase(ratio, "DRAM traffic");
      // Spills can fill the queue without reaching DRAM.
      const double to_l2 = sim::share_of(l2_sectors(loser_), l2_sectors(winner_));
      if (grown == Activity::MemoryQueue && to_l2 > kNotable * ratio) {
        ratio = to_l2;
        work = "causes " + increase(ratio, "L2 traffic");
      }
    } else if (grown == Activity::Shared || grown == Activity::Constant) {
      const sim::Traffic space = grown == Activity::Shared ? sim::Traffic::Shared : sim::Traffic::Constant;
      ratio = transactions(space);
      work = "needs " + increase(ratio, phrase_for(arch_, space) + " transactions");
    } else if (is_latency(grown) && grown != Activity::Dependency) {
      return std::nullopt;
    }
    return ratio > kNotable ? std::optional(work) : std::nullopt;
  }

  std::string extra_time(Activity grown) const {
    if (grown == Activity::Spill)
      return fmt::format("waits for spills in {} of its cycles", percent(loser_.rates.share(grown)));
    const auto time = [&](const Contender& run) { return duration(run.rates.share(grown) * run.rates.time_us); };
    return fmt::format("loses {} to \"{}\", against {}", time(loser_), phrase_for(arch_, grown), time(winner_));
  }

  const sim::Arch& arch_;
  Contender winner_;
  Contender loser_;
};

}  // namespace

std::string why_it_wins(const sim::Arch& arch, const sim::Result& winner, const sim::Result& loser) {
  return Contrast(arch, winner, loser).reason();
}

std::string why_it_loses(const sim::Arch& arch, const sim::Result& winner, const sim::Result& loser) {
  return Contrast(arch, winner, loser).losers_faults();
}

}  // namespace gpusim::report
