#include "sim/run/simulate.hpp"

#include <fmt/format.h>

#include <utility>

#include "isa/ir/imported.hpp"
#include "sim/config/matrix_clock.hpp"
#include "sim/input/host_outputs.hpp"
#include "sim/run/block_dependence.hpp"
#include "sim/run/block_threads.hpp"
#include "sim/run/leaders.hpp"
#include "sim/run/run_weight.hpp"
#include "sim/run/sampling.hpp"
#include "sim/timing/memory/carve_out.hpp"
#include "sim/timing/run_gpu.hpp"

namespace gpusim::sim {
namespace {

// Up to so many instructions and waves, the automatic mode times every block: about a third of a second.
constexpr std::uint64_t kAffordableInstructions = 2'000'000;
constexpr std::uint64_t kAffordableWaves = 1 << 15;
// The part of the progress that stands for the census.
constexpr double kCensusShare = 0.5;

BlockProgress as_share_of(std::uint64_t blocks, const Progress& progress) {
  if (!progress) return {};
  return [=](std::uint64_t finished) { progress(static_cast<double>(finished) / static_cast<double>(blocks)); };
}

GpuPlan plan_for(const Arch& arch, const Build& build, const SimulateOptions& options) {
  const isa::Occupancy& occupancy = build.occupancy;
  return {.sms = static_cast<std::uint32_t>(arch.sms),
          .blocks_per_sm = occupancy.blocks_per_sm,
          .l1_bytes = l1_bytes_left(arch, build.usage, occupancy, options.cache_preference),
          .l2_start = options.l2_start,
          .warm_lines = options.warm_lines ? std::span(*options.warm_lines) : std::span<const LineId>(),
          .observer = options.observer,
          .scheduler = options.scheduler,
          .cutoff = options.cutoff};
}

bool prints(const Code& code) {
  return std::ranges::any_of(code.origins, [](const CodeOrigin& origin) {
    return is_one_of(origin.instruction->opcode, {isa::Opcode::Print, isa::Opcode::CallHost}) &&
           !isa::reports_failure(*origin.instruction);
  });
}

void sum_instructions(const Arch& arch, const Code& code, Timing& timing) {
  std::uint64_t lanes = 0;
  std::uint64_t active_lanes = 0;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    const isa::Instruction& instruction = code.instruction(pc);
    const InstructionCounters& counts = timing.counters.instructions[pc];
    timing.wave_instructions += counts.executions * arch.target.cost(instruction).instructions;
    if (isa::is_scalar(instruction) || isa::is_terminator(instruction)) continue;
    const std::uint64_t all = counts.executions * arch.target.wave_size;
    const std::uint64_t active = all - std::min(all, counts.idle_lanes);
    lanes += all;
    active_lanes += active;
    timing.flops += active * isa::flops_per_lane(instruction);
  }
  timing.active_lanes = lanes == 0 ? 1 : static_cast<double>(active_lanes) / static_cast<double>(lanes);
}

// How many times longer than the centre block the longest surveyed one is, if a few such could set the launch's time.
std::optional<std::uint64_t> outlier_length(const GpuPlan& whole, isa::Dim3 grid, const BlockSurvey& survey) {
  constexpr std::uint64_t kLeastTimes = 8;
  // A block that lasts for less than one part in so many of the launch's rounds is lost among them.
  constexpr std::uint64_t kNegligiblePart = 50;
  const std::uint64_t times = survey.most_instructions / std::max<std::uint64_t>(survey.instructions, 1);
  const std::uint64_t rounds = grid.count() / (std::uint64_t{whole.sms} * whole.blocks_per_sm);
  return times >= std::max(kLeastTimes, rounds / kNegligiblePart) ? std::optional(times) : std::nullopt;
}

class Simulation {
 public:
  Simulation(const Arch& arch, const Build& build, Context& context, const Launch& launch,
             const SimulateOptions& options)
      : arch_(arch),
        build_(build),
        context_(context),
        launch_(launch),
        options_(options),
        progress_(options.progress),
        timing_{.grid = launch.grid, .clock_mhz = arch.clock_mhz} {}

  Timing run() && {
    if (options_.mode == RunMode::Functional) {
      run_without_timing();
    } else {
      survey();
      const bool is_sampled = survey_ && options_.mode != RunMode::Full &&
                              (options_.mode == RunMode::Auto ? run_by_census() : run_quick_sample());
      if (!is_sampled) run_in_full();
    }
    return std::move(timing_);
  }

 private:
  Execution silent_execution(Context& snapshot) const {
    return {build_.compiled.program, snapshot, launch_, silent_options(arch_, options_.execution)};
  }

  template <class Run>
  void run_every_block(const Run& run) const {
    context_.memory().use_huge_pages();
    ExecutionOptions options = silent_options(arch_, options_.execution);
    options.print = options_.execution.print;
    Execution execution(build_.compiled.program, context_, launch_, options);
    // A misspelt name should not cost a whole run.
    for (const Dump& dump : options_.dumps) buffer_named(context_, dump.buffer);
    run(execution);
    for (const Dump& dump : options_.dumps) dump_buffer(context_, dump.buffer, dump.file);
    if (options_.on_memory) options_.on_memory(context_);
  }

  // Threads write to copies, which they can drop. Large arrays of the host's are written in place, and so by one.
  unsigned threads_without_timing() const {
    constexpr std::uint64_t kMostCopiedBytes = 16 << 20;
    std::uint64_t bytes = 0;
    for (const Buffer* buffer : context_.memory().named_buffers())
      bytes += buffer->returns_writes() ? buffer->bytes() : 0;
    return bytes <= kMostCopiedBytes ? options_.threads : 1;
  }

  // Gives how often each instruction was executed.
  std::vector<std::uint64_t> execute_every_block() {
    std::vector<std::uint64_t> executions;
    run_every_block([&](Execution& execution) {
      Context before;
      executions = run_untimed(execution, {.threads = {threads_without_timing()},
                                           .progress = progress_,
                                           .save = [&] { before = context_.snapshot(); },
                                           .restore = [&] { context_ = std::exchange(before, {}); },
                                           .before_last_run = [&] { context_.memory().write_host_in_place(); }})
                       .executions;
    });
    return executions;
  }

  void run_without_timing() {
    timing_.mode = RunMode::Functional;
    const std::vector<std::uint64_t> executions = execute_every_block();
    const std::vector<CodeOrigin> origins = code_origins(build_.compiled.program);
    for (std::uint32_t pc = 0; pc < executions.size(); ++pc) {
      timing_.counters.instructions.push_back({executions[pc]});
      timing_.wave_instructions += executions[pc] * arch_.target.cost(*origins[pc].instruction).instructions;
    }
  }

  // Calls `attempt(threads)`, and again with one if blocks race or fault on several, so that there is one answer. It
  // sets `threads` to those that it uses.
  template <class Attempt>
  void time_on_threads(
      const Attempt& attempt, const std::function<void()>& restore = [] {}) {
    unsigned threads = options_.threads;
    try {
      return attempt(threads);
    } catch (const NeedsOneThread&) {
      restore();
    } catch (const KernelFault&) {
      if (threads == 1) throw;
      restore();
    } catch (const SchedulerError&) {
      if (threads == 1) throw;
      restore();
    }
    attempt(threads = 1);
  }

  // Gives the plan `threads`, or at the first attempt those of a lease. Returns how many of them it will use.
  unsigned assign_threads(const Execution& execution, GpuPlan& plan, unsigned threads) {
    if (options_.lease_threads && !lease_) {
      lease_ = options_.lease_threads(weight_of(execution, plan, written_bytes_));
      threads = lease_->threads();
    }
    plan.threads = threads;
    return usable_threads(execution, plan);
  }

  void run_in_full() {
    timing_.mode = RunMode::Full;
    timing_.timed_blocks = launch_.grid.count();
    Context before = options_.threads > 1 || options_.lease_threads ? context_.snapshot() : Context();
    const auto attempt = [&](unsigned& threads) {
      run_every_block([&](Execution& execution) {
        GpuPlan plan = whole_plan();
        plan.progress = as_share_of(launch_.grid.count(), progress_);
        threads = assign_threads(execution, plan, threads);
        take(execution.code(), plan, run_gpu(arch_, execution, plan));
      });
    };
    time_on_threads(attempt, [&] { context_ = std::move(before); });
  }

  // No survey is made for small grids, or when blocks synchronise.
  void survey() {
    // A full run needs it only for its progress, so it must be a small part of the work.
    // Endless recursion is better met in one block than with the stacks of every resident wave.
    const bool is_optional = options_.mode == RunMode::Full && !build_.kernel().resources.recursive;
    const std::uint64_t fewest_blocks = is_optional ? 128 : 8;
    if (launch_.grid.count() < fewest_blocks) return;
    const bool is_quick = options_.mode == RunMode::Sampled;
    if (launch_.has_clusters()) {
      if (is_quick) time_every_block_since("the blocks run in clusters");
      return;
    }
    Context snapshot = context_.snapshot();
    Execution execution = silent_execution(snapshot);
    bool may_wait = blocks_may_wait_for_each_other(execution.code());
    try {
      if (!may_wait && (is_quick || !depends_on_placement(execution.code()))) {
        survey_ = (is_quick ? survey_blocks : survey_first_block)(arch_, execution, [&] {
          if (progress_) progress_(0);
        });
      }
    } catch (const Deadlock& deadlock) {
      if (!deadlock.polling() || !loops_may_see_other_blocks(execution.code())) throw;
      may_wait = true;
    }
    for (const Buffer* buffer : snapshot.memory().named_buffers())
      written_bytes_ += buffer->is_written() ? buffer->bytes() : 0;
    if (may_wait && is_quick) time_every_block_since(kBlocksMayWait);
  }

  bool time_every_block_since(std::string_view reason) {
    timing_.mode_note = fmt::format("{}, so every block is timed", reason);
    return false;
  }

  GpuPlan whole_plan() const {
    GpuPlan plan = plan_for(arch_, build_, options_);
    if (survey_) plan.block_instructions = survey_->instructions + survey_->spill_instructions;
    return plan;
  }

  // These two are false if the launch must be timed in full, or may as well be.
  bool run_quick_sample() {
    GpuPlan plan = plan_sample(arch_, whole_plan(), launch_.grid, survey_.value(), options_.sample_sms);
    if (plan.blocks.empty()) return false;
    if (const std::optional<std::uint64_t> times = outlier_length(whole_plan(), launch_.grid, survey_.value()))
      return time_every_block_since(
          fmt::format("a block runs {} times as long as the one at the centre of the grid", *times));
    run_sample(std::move(plan));
    return true;
  }

  bool run_by_census() {
    const GpuPlan whole = whole_plan();
    const std::uint64_t total = launch_.grid.count(), instructions = survey_.value().instructions;
    const bool is_small =
        total * divide_up<std::uint64_t>(launch_.block.count(), arch_.target.wave_size) <= kAffordableWaves &&
        total * instructions <= kAffordableInstructions;
    if (is_small || std::min<std::uint64_t>(whole.sms, total) < std::uint64_t{2} * kFewestLeadingSms) return false;
    CensusTaker own({arch_, build_.compiled.program, context_, launch_, silent_options(arch_, options_.execution)},
                    options_.threads);
    const std::uint64_t round = std::uint64_t{whole.sms} * whole.blocks_per_sm;
    const Census& census =
        (options_.census_taker ? options_.census_taker() : own)
            .take({round, instructions, options_.census_limit, options_.block_instructions.get()}, [&](double done) {
              if (progress_) progress_(kCensusShare * done);
            });
    if (progress_) progress_ = [&](double done) { options_.progress(kCensusShare + (1 - kCensusShare) * done); };
    if (!census.obstacle.empty()) return time_every_block_since(census.obstacle);
    // Only whole rounds are left out, so that the last, partial one is timed as it is.
    const std::uint64_t unchecked = total - census.work.size();
    std::optional<GpuPlan> plan =
        plan_leaders(whole, census, total - round_up(unchecked, round), survey_.value().spill_instructions > 0);
    if (!plan) return time_every_block_since("the blocks are too uneven for a sample");
    if (unchecked > 0 && !options_.block_instructions && !options_.needs_memory) {
      timing_.mode_note = fmt::format(
          "all blocks do the same work, so only the first {} were executed, and the addresses of the other {} went "
          "unchecked; --mode functional checks them",
          census.work.size(), unchecked);
    }
    if (census.memory && options_.on_memory) options_.on_memory(*census.memory);
    run_sample(std::move(*plan));
    timing_.stores_nothing &= !census.stores;
    return true;
  }

  void run_sample(GpuPlan plan) {
    plan.progress = as_share_of(plan.blocks.size(), progress_);
    bool has_prints = false;
    time_on_threads([&](unsigned& threads) {
      Context snapshot = context_.snapshot();
      Execution execution = silent_execution(snapshot);
      GpuPlan own = plan;  // with a cutoff that has seen nothing
      threads = assign_threads(execution, own, threads);
      take(execution.code(), own, extrapolate(arch_, own, launch_.grid, run_gpu(arch_, execution, own)));
      has_prints = prints(execution.code());
    });
    timing_.mode = RunMode::Sampled;
    timing_.timed_blocks = plan.blocks.size();
    // What the user asked to see comes from every block.
    if (options_.needs_memory || !options_.dumps.empty() || (options_.execution.print && has_prints))
      execute_every_block();
  }

  void take(const Code& code, const GpuPlan& plan, GpuResult result) {
    timing_.cycles = result.cycles + arch_.dispatch.launch_overhead;
    if (result.stopped_after) timing_.stopped_after = *result.stopped_after + arch_.dispatch.launch_overhead;
    timing_.l1_bytes = plan.l1_bytes;
    timing_.counters = std::move(result.counters);
    const SpaceCounters& global = timing_.counters.memory[Traffic::Global];
    timing_.stores_nothing =
        global.all_accesses() == global.accesses[static_cast<std::size_t>(Direction::Read)] && !prints(code);
    sum_instructions(arch_, code, timing_);
  }

  const Arch& arch_;
  const Build& build_;
  Context& context_;
  const Launch& launch_;
  const SimulateOptions& options_;
  Progress progress_;
  std::optional<BlockSurvey> survey_;
  std::uint64_t written_bytes_ = 0;  // of the buffers that the surveyed blocks wrote
  std::unique_ptr<ThreadQuota::Lease> lease_;
  Timing timing_;
};

}  // namespace

ExecutionOptions silent_options(const Arch& arch, ExecutionOptions options) {
  options.sm_count = arch.sms;
  options.threads_apart = arch.target.traits.threads_apart && arch.target.wave_size == kWarpLanes;
  options.print = {};
  return options;
}

Timing simulate(const Arch& arch, const Build& build, Context& context, const Launch& launch,
                const SimulateOptions& options) {
  require_launchable(arch, build);
  const Arch clocked = as_clocked_for(arch, build.compiled.program);
  return Simulation(clocked, build, context, launch, options).run();
}

Timing simulate(const Arch& arch, const Build& build, const LaunchPlan& plan, const SimulateOptions& options,
                const StagedBuffers* staged) {
  StagedBuffers own = staged != nullptr ? StagedBuffers{staged->context.snapshot(), staged->launch, staged->addresses}
                                        : stage_buffers(plan);
  own.launch.module = stage_module(plan, build.compiled.program, own.context);
  SimulateOptions by_owners = options;
  for (Dump& dump : by_owners.dumps) dump.buffer = owner_of(plan, dump.buffer);
  if (!options.writes_host_arrays) return simulate(arch, build, own.context, own.launch, by_owners);
  const HostOutputs outputs(plan, build.compiled.program, own);
  by_owners.needs_memory |= !outputs.empty();
  Timing timing = simulate(arch, build, own.context, own.launch, by_owners);
  outputs.write_back(own.context);
  return timing;
}

}  // namespace gpusim::sim
