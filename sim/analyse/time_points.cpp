#include "sim/analyse/time_points.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include "isa/options/budget.hpp"
#include "isa/support/interruption.hpp"
#include "sim/analyse/code_key.hpp"
#include "sim/analyse/early_stop.hpp"
#include "sim/analyse/shared_progress.hpp"
#include "sim/analyse/shared_work.hpp"

namespace gpusim::sim {
namespace {

// A shorter launch is timed in a fraction of a second.
constexpr std::uint64_t kFewestInstructionsToStop = 2'000'000;

// Of a point with a build.
const Build& build_of(const SweepPoint& point) { return point.result.value().build; }
int waves_of(const SweepPoint& point) { return build_of(point).occupancy.waves_per_sm; }
bool has_roles(const SweepPoint& point) { return !isa::role_budgets_of(build_of(point).kernel()).empty(); }

void run_point(SweepPoint& point, SharedWork& work, unsigned threads, LeaseThreads lease_threads,
               const Progress& progress, Cutoff cutoff = {}) {
  const int blocks_per_sm = build_of(point).occupancy.blocks_per_sm;
  const bool may_starve_roles = has_roles(point) && gives_budget(point.options());
  Build build = std::move(point.result.value().build);
  point.result.reset();
  RunRequest request = point.request;
  request.simulation.threads = threads;
  request.simulation.lease_threads = std::move(lease_threads);
  request.simulation.progress = progress;
  request.simulation.cutoff = std::move(cutoff);
  if (point.profile) request.simulation.observer = (point.profile = std::make_shared<Profile>()).get();
  try {
    if (!request.buffers) work.lend_to(request);
    point.result = run(request, std::move(build));
  } catch (const InputError& error) {
    point.failure = error.diagnostic();
  } catch (const KernelFault& fault) {
    // A constant's value can be to blame, but a budget only if roles wait for registers that it lacks, or blocks for
    // room.
    const auto* deadlock = dynamic_cast<const Deadlock*>(&fault);
    const bool has_excuse = !point.constants.empty() || may_starve_roles;
    if (!has_excuse && deadlock == nullptr) throw;
    point.failure =
        has_excuse ? std::string("kernel fault: ") + fault.what() : lack_of_room(request, blocks_per_sm, *deadlock);
  }
}

void run_to_the_end(std::vector<SweepPoint*> points, unsigned threads, const Progress& progress) {
  // Small budgets come last and take longest, so they start first.
  std::ranges::reverse(points);
  std::vector<const Workload*> workloads;
  workloads.reserve(points.size());
  for (const SweepPoint* point : points) workloads.push_back(point->request.workload.get());
  std::vector<std::shared_ptr<SharedWork>> shared = share_work(workloads, threads);
  ThreadQuota quota(threads, points.size());
  for_each_task(points.size(), threads, progress, [&](std::size_t task, const Progress& report) {
    run_point(
        *points[task], *std::exchange(shared[task], nullptr), quota.even_share(),
        [&](RunWeight weight) { return quota.lease(weight); }, report);
  });
}

// Times today's build, which is the first point, and the other budgets from the fewest waves up. The advice compares
// the winner with the nearest loser, so a budget stays stopped only if all at the occupancy step before it have lost.
// One that was stopped before that was known is timed again, so the outcome does not depend on the threads.
class BudgetRace {
 public:
  BudgetRace(const std::vector<SweepPoint*>& points, unsigned threads)
      : threads_(threads), work_(threads), quota_(threads, points.size()) {
    const SweepPoint& todays = *points.front();
    for (SweepPoint* point : points) {
      const bool is_tighter =
          waves_of(*point) > waves_of(todays) && spilled_bytes(build_of(*point)) > spilled_bytes(build_of(todays));
      entries_.push_back({point, waves_of(*point), is_tighter});
    }
    std::ranges::stable_sort(entries_.begin() + 1, entries_.end(), {}, &Entry::waves);
  }

  void run(const Progress& progress) {
    std::promise<std::optional<Yardstick>> promise;
    yardstick_ = promise.get_future().share();
    std::promise<void> start;
    todays_start_ = start.get_future().share();
    for_each_task(entries_.size(), threads_, progress, [&](std::size_t task, const Progress& report) {
      // Dropping a promise ends the wait for it, on an exception too.
      task == 0 ? time_todays(std::move(start), std::move(promise), report) : time_budget(entries_[task], report);
      while (Entry* entry = take_one_stopped_too_soon()) time(*entry, part_of(report, 1, 1), {});
    });
    // A run may be stopped before its first store.
    for (const Entry& entry : entries_) {
      if (entry.is_stopped)
        entry.point->result.value().timing.stores_nothing &= yardstick_.get().value().timing.stores_nothing;
    }
  }

 private:
  struct Entry {
    SweepPoint* point;
    int waves;
    bool is_tighter;  // than today's build: it has more waves, and spills more
    // Under the mutex.
    bool has_ended = false;
    bool is_stopped = false;
    std::optional<Cycles> cycles;
  };

  template <class Future>
  static void wait_for(const Future& future) {
    while (future.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) stop_if_asked();
  }

  // Today's build gets its threads first, since a budget keeps its own while it waits for the yardstick.
  void time(Entry& entry, const Progress& report, Cutoff cutoff) {
    const auto lease = [this, future = todays_start_](RunWeight weight) {
      wait_for(future);
      return quota_.lease(weight);
    };
    time(entry, lease, report, std::move(cutoff));
  }

  void time(Entry& entry, LeaseThreads lease, const Progress& report, Cutoff cutoff) {
    run_point(*entry.point, work_, quota_.even_share(), std::move(lease), report, std::move(cutoff));
    const std::optional<Result>& result = entry.point->result;
    const std::scoped_lock lock(mutex_);
    entry.has_ended = true;
    entry.is_stopped = entry.point->is_stopped();
    entry.cycles = result ? std::optional(result->timing.cycles) : std::nullopt;
  }

  void time_todays(std::promise<void> start, std::promise<std::optional<Yardstick>> promise, const Progress& report) {
    const SweepPoint& point = *entries_.front().point;
    RunHistory history;
    const auto lease = [&](RunWeight weight) {
      std::unique_ptr<ThreadQuota::Lease> own = quota_.lease(weight);
      start.set_value();
      return own;
    };
    time(entries_.front(), lease, report, recording_into(history, point.request.workload->launch.grid.count()));
    if (!point.result || point.result->timing.wave_instructions < kFewestInstructionsToStop)
      return promise.set_value(std::nullopt);
    promise.set_value(Yardstick{point.result->timing, std::move(history)});
  }

  void time_budget(Entry& entry, const Progress& report) {
    if (!entry.is_tighter) return time(entry, report, {});
    const auto yardstick = [this, &entry, future = yardstick_]() -> const Yardstick* {
      wait_for(future);
      const std::optional<Yardstick>& todays = future.get();
      const std::scoped_lock lock(mutex_);
      return todays && !follows_a_contender(entry) ? &*todays : nullptr;
    };
    time(entry, report, stopping_once_lost(*entry.point->request.arch, entry.waves, yardstick));
  }

  // By the runs that have ended. Today's must be among them.
  bool follows_a_contender(const Entry& entry) const {
    int step_before = 0;
    for (const Entry& other : entries_) {
      if (other.waves < entry.waves) step_before = std::max(step_before, other.waves);
    }
    const double tie = (1 + kTie) * entries_.front().cycles.value().real();
    return std::ranges::any_of(entries_, [&](const Entry& other) {
      return other.waves == step_before && other.has_ended && (!other.cycles || other.cycles->real() <= tie);
    });
  }

  Entry* take_one_stopped_too_soon() {
    const std::scoped_lock lock(mutex_);
    for (Entry& entry : entries_) {
      if (!entry.is_stopped || !follows_a_contender(entry)) continue;
      entry.has_ended = entry.is_stopped = false;
      return &entry;
    }
    return nullptr;
  }

  unsigned threads_;
  SharedWork work_;
  ThreadQuota quota_;
  std::vector<Entry> entries_;
  std::shared_future<void> todays_start_;
  std::shared_future<std::optional<Yardstick>> yardstick_;
  std::mutex mutex_;
};

// Whether the points are today's build and budgets for it, and differ in nothing else.
bool can_race(const std::vector<SweepPoint*>& points) {
  if (points.empty() || points.front()->options().max_regs) return false;
  const SweepPoint& todays = *points.front();
  return std::ranges::all_of(points, [&](const SweepPoint* point) {
    return point->request.workload == todays.request.workload && point->request.simulation.mode == RunMode::Auto &&
           point->options().max_sgprs == todays.options().max_sgprs && !has_roles(*point);
  });
}

}  // namespace

void time_points(std::span<SweepPoint> points, Losers losers, unsigned threads, const Progress& progress) {
  // The built-in allocator gives the same code at every budget that does not bind. With roles, the budget counts too.
  std::map<std::pair<const Workload*, std::string>, SweepPoint*> firsts;
  std::vector<std::pair<SweepPoint*, const SweepPoint*>> copies;
  std::vector<SweepPoint*> distinct;
  for (SweepPoint& point : points) {
    if (point.failure) point.result.reset();
    if (!point.result) continue;
    const SweepPoint* first =
        firsts.try_emplace({point.request.workload.get(), code_key(build_of(point))}, &point).first->second;
    first == &point || has_roles(point) ? distinct.push_back(&point) : copies.push_back({&point, first});
  }
  if (losers == Losers::Stop && can_race(distinct)) {
    BudgetRace(distinct, threads).run(progress);
  } else {
    run_to_the_end(distinct, threads, progress);
  }
  // A failure is worded by the point's own budget.
  std::vector<SweepPoint*> failing;
  for (const auto& [copy, first] : copies) {
    if (!first->result) {
      failing.push_back(copy);
      continue;
    }
    copy->result.value().timing = first->result->timing;
    copy->profile = first->profile;
  }
  run_to_the_end(failing, threads, part_of(progress, 1, 1));
}

}  // namespace gpusim::sim
