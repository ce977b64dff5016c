// The event loop, a conservative parallel discrete-event simulation. What leaves an SM is a timestamped message, and no
// answer comes sooner than an L2 hit or the start of a new block. So each SM advances alone until an answer could
// matter; then the messages that no SM can precede any more are served in order of time. Idle time is skipped.
// docs/design/timing-windows.md has the invariants.
#include "sim/timing/run_gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <utility>

#include "isa/support/error.hpp"
#include "sim/exec/faults.hpp"
#include "sim/timing/dispatcher.hpp"
#include "sim/timing/memory/chip_memory.hpp"
#include "sim/timing/memory/interconnect.hpp"
#include "sim/timing/sm.hpp"
#include "sim/timing/thread_team.hpp"

namespace gpusim::sim {
namespace {

// An SM that sends nothing still stops this far past the safe time, so that progress is reported.
constexpr Cycles kLongestWindow{1 << 12};

class WindowLoop {
 public:
  WindowLoop(const Arch& arch, Execution& execution, const GpuPlan& plan)
      : plan_(plan),
        max_cycles_(execution.options().max_cycles),
        code_(decode_for_timing(execution.code(), arch)),
        priorities_(arch.issue),
        dispatcher_(arch, execution, plan),
        network_(execution.launch().has_clusters() ? std::make_unique<SmNetwork>(arch.clusters) : nullptr),
        longest_window_(network_ ? std::min({arch.clusters.latency, arch.clusters.barrier_latency, arch.l2.latency})
                                 : kLongestWindow),
        setup_{arch,          code_,        priorities_,   dispatcher_.busy_block_slots(),
               plan.l1_bytes, plan.sharing, plan.observer, network_.get()},
        memory_(arch, {plan.memory_share, plan.trace != nullptr ? 1 : plan.memory_share}, counters_.memory),
        followers_(plan.trace != nullptr
                       ? std::make_unique<Followers>(*plan.trace, plan.strata, memory_, arch.dispatch.dies)
                       : nullptr),
        interconnect_(memory_, followers_.get()) {
    const unsigned threads = usable_threads(execution, plan);
    ExecutionOptions options = execution.options();
    // Each thread counts only its own blocks' instructions, and must stop every run that a single thread would.
    options.max_instructions /= 2 * threads;
    for (unsigned i = 0; i < threads; ++i) {
      if (threads > 1) siblings_.emplace_back(execution, options);
      workers_.emplace_back(setup_, threads > 1 ? siblings_.back() : execution);
    }
    if (plan.l2_start == L2Start::Dirty) memory_.fill_with_writes(plan.trace != nullptr ? 1 : plan.memory_share);
    for (const LineId line : plan.warm_lines) memory_.warm(line);
    if (followers_) workers_.front().run_ahead.lead(*followers_);
    race_logs_.resize(threads);
    previous_race_logs_.resize(threads);
    earliest_outputs_.resize(threads);
    for (std::uint32_t i = 0; i < dispatcher_.busy_sms(); ++i) {
      Sm& sm = sms_.emplace_back(setup_, workers_[i % threads], i);
      interconnect_.connect(sm.memory(), i);
      if (code_.uses_copy_engine) interconnect_.connect(sm.copy_link(), i);
    }
  }

  GpuResult run() && {
    dispatcher_.fill(sms_);
    ThreadTeam team(static_cast<unsigned>(workers_.size()));
    // No SM can send a request or retire a block before this any more.
    Instant safe_time = kStart;
    const ThreadTeam::Task advance_all = [&](unsigned thread) { advance(thread, safe_time + longest_window_); };
    while (safe_time < kNever) {
      team.run(advance_all);
      std::swap(race_logs_, previous_race_logs_);
      safe_time = std::ranges::min(earliest_outputs_);
      interconnect_.serve(safe_time);
      dispatcher_.replace_retired(sms_, safe_time);
      if (followers_) finish_followers();
      enforce_cycle_limit(safe_time);
      if (plan_.progress) plan_.progress(work_done());
      if (std::optional<GpuResult> estimate = cut_off(safe_time)) return std::move(*estimate);
    }
    for (unsigned thread = 0; thread < workers_.size(); ++thread) check_previous_window_for_races(thread);
    if (!dispatcher_.is_done()) throw InternalError("the timing model stopped with blocks unfinished");
    for (const Sm& sm : sms_) counters_.active_sm_cycles += sm.blocks().active_cycles();
    for (const SmWorker& worker : workers_) counters_.add(worker.counters);
    return {since_start(last_event()), std::move(counters_), dispatcher_.block_starts(),
            followers_ ? followers_->counters() : MemoryCounters()};
  }

 private:
  std::optional<GpuResult> cut_off(Instant safe_time) const {
    if (!plan_.cutoff || dispatcher_.is_done() || safe_time >= kNever) return std::nullopt;
    const Cycles cycles = since_start(safe_time);
    const auto counters = [&] {
      Counters sum = counters_;
      sum.active_sm_cycles = Cycles(cycles.count() * sms_.size());
      for (const SmWorker& worker : workers_) sum.add(worker.counters);
      return sum;
    };
    const std::optional<double> done = plan_.cutoff({plan_, cycles, counters});
    if (!done) return std::nullopt;
    for (unsigned thread = 0; thread < workers_.size(); ++thread) check_previous_window_for_races(thread);
    GpuResult estimate{.cycles = Cycles(weighted(cycles.count(), 1 / *done)), .stopped_after = cycles};
    estimate.counters.add(counters(), 1 / *done);
    if (followers_) estimate.followers.add(followers_->counters(), 1 / *done);
    return estimate;
  }

  // Takes one thread's SMs through a window.
  void advance(unsigned thread, Instant until) {
    RaceLog& log = race_logs_[thread];
    if (workers_.size() > 1) {
      check_previous_window_for_races(thread);
      log.clear();
      workers_[thread].run_ahead.log_races_in(log);
    }
    earliest_outputs_[thread] = network_ ? advance_together(until) : advance_apart(thread, until);
    log.seal();
  }

  // Gives the earliest output of the thread's SMs.
  Instant advance_apart(unsigned thread, Instant until) {
    Instant earliest_output = kNever;
    for (std::size_t i = thread; i < sms_.size(); i += workers_.size()) {
      sms_[i].take_inputs();
      sms_[i].advance(until);
      earliest_output = std::min(earliest_output, sms_[i].earliest_output());
    }
    return earliest_output;
  }

  // The blocks of a cluster must all have started before one runs, and any may wake a wave of another.
  Instant advance_together(Instant until) {
    for (Sm& sm : sms_) sm.take_inputs();
    for (Sm& sm : sms_) sm.advance(until);
    Instant earliest_output = kNever;
    for (const Sm& sm : sms_) earliest_output = std::min(earliest_output, sm.earliest_output());
    return earliest_output;
  }

  // Checking a window late lets the threads do it side by side, with no second meeting.
  void check_previous_window_for_races(unsigned thread) const {
    const RaceLog& own = previous_race_logs_[thread];
    for (const RaceLog& other : previous_race_logs_) {
      if (&other != &own && own.touches_writes_of(other)) throw RaceBetweenThreads();
    }
  }

  void finish_followers() {
    for (const Retirement& leader : dispatcher_.just_retired())
      followers_->finish(leader.block, leader.time, leader.sm);
  }

  Instant last_event() const { return std::max(interconnect_.last_answer(), dispatcher_.last_retirement()); }

  // In blocks.
  std::uint64_t work_done() const {
    if (plan_.block_instructions == 0) return dispatcher_.retired();
    std::uint64_t executed = 0;
    for (const SmWorker& worker : workers_) executed += worker.run_ahead.executed();
    return std::clamp(executed / plan_.block_instructions, dispatcher_.retired(), dispatcher_.started());
  }

  // A block that has not retired by the safe time ends no sooner, so this stops exactly the runs that take longer.
  void enforce_cycle_limit(Instant safe_time) const {
    const bool goes_on = !dispatcher_.is_done() && safe_time < kNever;
    if (since_start(goes_on ? std::max(safe_time, last_event()) : last_event()) <= max_cycles_) return;
    const std::string message =
        fmt::format("the kernel has not ended after {} cycles; if it is meant to run so long, raise --max-cycles",
                    max_cycles_.count());
    for (const Sm& sm : sms_) {
      if (const Wave* wave = sm.blocks().unfinished_wave()) throw KernelFault(blame_next_instruction(*wave, message));
    }
    const isa::Program& program = workers_.front().execution.program();
    throw KernelFault(error_at(program, program.functions[0].location, message).what());
  }

  const GpuPlan& plan_;
  Cycles max_cycles_;
  TimedCode code_;
  Priorities priorities_;
  Dispatcher dispatcher_;
  std::unique_ptr<SmNetwork> network_;
  Cycles longest_window_;
  SmSetup setup_;
  Counters counters_;
  ChipMemory memory_;
  std::unique_ptr<Followers> followers_;
  Interconnect interconnect_;

  // By thread.
  std::deque<Execution> siblings_;
  std::deque<SmWorker> workers_;
  std::vector<RaceLog> race_logs_;
  std::vector<RaceLog> previous_race_logs_;
  std::vector<Instant> earliest_outputs_;

  std::deque<Sm> sms_;
};

}  // namespace

unsigned usable_threads(const Execution& execution, const GpuPlan& plan) {
  // With fewer, a window holds too little work to pay for the threads' meeting.
  constexpr std::uint64_t kFewestSmsEach = 8;
  const bool communicates = std::ranges::any_of(execution.code().origins, [](const CodeOrigin& origin) {
    return communicates_across_blocks(*origin.instruction);
  });
  if (communicates || execution.launch().has_clusters() || plan.observer != nullptr || !plan.blocks.empty()) return 1;
  const std::uint64_t busy_sms = std::min<std::uint64_t>(plan.sms, execution.launch().grid.count());
  return static_cast<unsigned>(std::clamp<std::uint64_t>(busy_sms / kFewestSmsEach, 1, std::max(plan.threads, 1U)));
}

GpuResult run_gpu(const Arch& arch, Execution& execution, const GpuPlan& plan) {
  return WindowLoop(arch, execution, plan).run();
}

}  // namespace gpusim::sim
