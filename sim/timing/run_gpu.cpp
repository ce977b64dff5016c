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
#include "sim/timing/sm_threads.hpp"

namespace gpusim::sim {
namespace {

// An SM that sends nothing still stops this far past the safe time, so that progress is reported.
constexpr Cycles kLongestWindow{1 << 12};

class WindowLoop {
 public:
  WindowLoop(const Arch& arch, Execution& execution, const GpuPlan& plan, unsigned threads)
      : plan_(plan),
        max_cycles_(execution.options().max_cycles),
        code_(decode_for_timing(execution.code(), arch)),
        priorities_(arch.issue),
        dispatcher_(arch, execution, plan),
        network_(execution.launch().has_clusters() ? std::make_unique<SmNetwork>(arch.clusters) : nullptr),
        longest_window_(network_ ? std::min({arch.clusters.latency, arch.clusters.barrier_latency, arch.l2.latency})
                                 : kLongestWindow),
        followers_(plan.trace != nullptr ? std::make_unique<Followers>(*plan.trace, plan.strata, arch.dispatch.dies)
                                         : nullptr),
        setup_{
            arch,          execution,    code_,         priorities_,    plan.scheduler,  dispatcher_.busy_block_slots(),
            plan.l1_bytes, plan.sharing, plan.observer, network_.get(), followers_.get()},
        memory_(arch, {plan.memory_share, plan.trace != nullptr ? 1 : plan.memory_share}, chip_counters_),
        interconnect_(memory_, followers_.get()),
        threads_(setup_, sms_, threads) {
    if (plan.l2_start == L2Start::Dirty) memory_.fill_with_writes(plan.trace != nullptr ? 1 : plan.memory_share);
    for (const LineId line : plan.warm_lines) memory_.warm(line);
    for (std::uint32_t i = 0; i < dispatcher_.busy_sms(); ++i) {
      Sm& sm = sms_.emplace_back(setup_, i);
      interconnect_.connect(sm.memory(), i);
      if (code_.uses_copy_engine) interconnect_.connect(sm.copy_link(), i);
    }
  }

  GpuResult run() && {
    dispatcher_.fill(sms_);
    // No SM can send a request or retire a block before this any more.
    Instant safe_time = kStart;
    const std::function<void()> serve = [&] { serve_l2(safe_time); };
    const SmThreads::Step execute_ahead = &Sm::execute_ahead;
    const SmThreads::Step advance = [&](Sm& sm, RunAhead& run_ahead) {
      if (!network_) sm.take_answers();
      sm.advance(safe_time + longest_window_, run_ahead);
    };
    for (std::uint64_t window = 1;; ++window) {
      threads_.start_window(window);
      threads_.run(execute_ahead, window > 1 ? serve : nullptr);
      enforce_cycle_limit(safe_time);
      if (safe_time >= kNever) break;
      if (plan_.progress) plan_.progress(work_done());
      if (std::optional<GpuResult> estimate = cut_off(safe_time)) return std::move(*estimate);
      // In a cluster, any SM may wake a wave of another.
      if (network_) std::ranges::for_each(sms_, &Sm::take_answers);
      threads_.run(advance);
      safe_time = kNever;
      for (const Sm& sm : sms_) safe_time = std::min(safe_time, sm.earliest_output());
      dispatcher_.replace_retired(sms_, safe_time);
    }
    threads_.check_last_step();
    if (!dispatcher_.is_done()) throw InternalError("the timing model stopped with blocks unfinished");
    Counters counters = sum_counters();
    for (const Sm& sm : sms_) counters.active_sm_cycles += sm.blocks().active_cycles();
    return {since_start(last_event()), std::move(counters), dispatcher_.block_starts(), memory_.untimed_counters()};
  }

 private:
  Counters sum_counters() const {
    Counters sum{.memory = chip_counters_};
    for (const RunAhead& run_ahead : threads_.run_aheads()) sum.add(run_ahead.counters());
    for (const Sm& sm : sms_) sum.add(sm.counters());
    sum.registers = count_registers(sum.instructions);
    return sum;
  }

  RegisterCounters count_registers(const std::vector<InstructionCounters>& instructions) const {
    RegisterCounters counters;
    counters.banks.resize(setup_.arch.register_file.banks);
    for (std::size_t pc = 0; pc < instructions.size(); ++pc)
      count_accesses(code_.registers[pc], instructions[pc].executions, !code_.ops[pc].reads_banks, counters);
    for (const Sm& sm : sms_) sm.count_reuse_hits(counters);
    return counters;
  }

  std::optional<GpuResult> cut_off(Instant safe_time) const {
    if (!plan_.cutoff || dispatcher_.is_done() || safe_time == kStart) return std::nullopt;
    const Cycles cycles = since_start(safe_time);
    const auto counters = [&] {
      Counters sum = sum_counters();
      sum.active_sm_cycles = Cycles(cycles.count() * sms_.size());
      return sum;
    };
    const std::optional<double> done = plan_.cutoff({plan_, cycles, counters});
    if (!done) return std::nullopt;
    threads_.check_last_step();
    GpuResult estimate{.cycles = Cycles(weighted(cycles.count(), 1 / *done)), .stopped_after = cycles};
    estimate.counters.add(counters(), 1 / *done);
    estimate.followers.add(memory_.untimed_counters(), 1 / *done);
    return estimate;
  }

  void serve_l2(Instant safe_time) {
    interconnect_.serve(safe_time);
    if (!followers_) return;
    for (const Retirement& leader : dispatcher_.just_retired())
      interconnect_.finish_followers(leader.block, leader.time, leader.sm);
  }

  Instant last_event() const { return std::max(interconnect_.last_answer(), dispatcher_.last_retirement()); }

  // In blocks.
  std::uint64_t work_done() const {
    if (plan_.block_instructions == 0) return dispatcher_.retired();
    std::uint64_t executed = 0;
    for (const RunAhead& run_ahead : threads_.run_aheads()) executed += run_ahead.executed();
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
    const isa::Program& program = setup_.execution.program();
    throw KernelFault(error_at(program, program.functions[0].location, message).what());
  }

  const GpuPlan& plan_;
  Cycles max_cycles_;
  TimedCode code_;
  Priorities priorities_;
  Dispatcher dispatcher_;
  std::unique_ptr<SmNetwork> network_;
  Cycles longest_window_;
  std::unique_ptr<Followers> followers_;
  SmSetup setup_;
  MemoryCounters chip_counters_;
  ChipMemory memory_;
  Interconnect interconnect_;
  std::deque<Sm> sms_;
  SmThreads threads_;
};

}  // namespace

unsigned usable_threads(const Execution& execution, const GpuPlan& plan) {
  // With fewer, a window holds too little work to pay for the threads' meeting.
  constexpr std::uint64_t kFewestSmsEach = 6;
  if (copies_atomically(execution.code()) || execution.launch().has_clusters() || plan.observer != nullptr) return 1;
  const std::uint64_t busy_sms = std::min<std::uint64_t>(plan.sms, execution.launch().grid.count());
  return static_cast<unsigned>(std::clamp<std::uint64_t>(busy_sms / kFewestSmsEach, 1, std::max(plan.threads, 1U)));
}

GpuResult run_gpu(const Arch& arch, Execution& execution, const GpuPlan& plan) {
  const unsigned threads = usable_threads(execution, plan);
  if (threads == 1) return WindowLoop(arch, execution, plan, 1).run();
  ExecutionOptions options = execution.options();
  options.is_shared = true;
  Execution shared(execution, std::move(options));
  return WindowLoop(arch, shared, plan, threads).run();
}

}  // namespace gpusim::sim
