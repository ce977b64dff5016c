#include "isa/compile.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "isa/alloc/allocate.hpp"
#include "isa/alloc/checker.hpp"
#include "isa/alloc/summary.hpp"
#include "isa/ir/resources.hpp"
#include "isa/passes/calls.hpp"
#include "isa/passes/control_flow.hpp"
#include "isa/passes/finish.hpp"
#include "isa/passes/lower.hpp"
#include "isa/passes/sink.hpp"
#include "isa/passes/ssa.hpp"
#include "isa/passes/symbols.hpp"
#include "isa/schedule/schedule.hpp"

namespace gpusim::isa {
namespace {

constexpr int kAllRegisters = std::numeric_limits<int>::max();
// Left free by the scheduler, so that tuples find aligned places without moves.
constexpr int kSchedulingSlack = 2;

class Compiler {
 public:
  Compiler(const Program& program, const Target& target, const CompileOptions& options)
      : target_(target),
        options_(options),
        mechanisms_(choose_mechanisms(options.strategy, target.traits, options.overrides)),
        program_(extract_kernel(program, options.kernel)) {}

  Compiled run() {
    prepare();
    budget_ = choose_budget(program_.functions[0], target_, options_);
    for (Function& function : program_.functions)
      lower(function, target_, mechanisms_, {mechanisms_.uniformity, accumulates_in_agprs()}, after_pass_);
    schedule();
    program_.allocated = {target_.name, static_cast<std::uint32_t>(target_.wave_size)};
    for (Function& function : program_.functions) allocate_function(function);
    measure_resources(program_);
    set_up_scratch(program_.functions[0], target_.traits);
    const AllocationSummary summary = summarise(program_, target_);
    program_.allocated->max_regs =
        budget_.is_given ? budget_.vectors : top_of_step(target_, budget_, vectors_charged(summary));
    return {std::move(program_), summary, budget_.origin, budget_.notes};
  }

 private:
  void prepare() {
    for (Function& function : program_.functions) {
      require_hardware(program_, function, target_);
      expand_guards(function);
    }
    lower_calls(program_);
    lay_out_variables(program_);
  }

  // LLVM's rule where there is a choice: AGPRs only when the budget is more than the vector registers alone can hold.
  bool accumulates_in_agprs() const {
    if (target_.vector.agpr_file == AgprFile::None) return false;
    if (!target_.traits.matrix_in_vectors) return true;
    return mechanisms_.accumulators == Accumulators::Auto ? budget_.vectors > target_.vector.max_per_wave
                                                          : mechanisms_.accumulators == Accumulators::Agpr;
  }

  int vectors_charged(const AllocationSummary& summary) const {
    const bool adds = target_.vector.agpr_file == AgprFile::Unified;
    return static_cast<int>(adds ? summary.vgprs + summary.agprs : std::max(summary.vgprs, summary.agprs));
  }

  // A budget is something to spend: a cap in full where that is the compiler's habit, else the occupancy step.
  void schedule() {
    const int reserved = target_.unusable_vectors();
    const int most = usable_vectors(target_, budget_.vectors);
    const WavesAt waves_at = [&](int vectors) { return expected_waves(target_, budget_, vectors + reserved); };
    std::vector<Scheduler> schedulers;
    int peak = 0;
    for (Function& function : program_.functions) {
      if (mechanisms_.rematerialization) rematerialize(function, most);
      after_pass_("remat", function);
      peak = std::max(peak, schedulers.emplace_back(function, target_, mechanisms_, waves_at, most).least_peak());
    }
    const bool spends_all =
        mechanisms_.schedule == SchedulePolicy::Ilp || (budget_.is_given && mechanisms_.habits.spends_cap);
    BankCounts limits{};
    limits[index_of(Bank::Vector)] =
        (spends_all ? most : usable_vectors(target_, top_of_step(target_, budget_, peak + reserved))) -
        kSchedulingSlack;
    limits[index_of(Bank::Accumulator)] = budget_.agprs;
    limits[index_of(Bank::Predicate)] = usable_predicates(target_, budget_) - 1;
    limits[index_of(Bank::Scalar)] = usable_scalars(target_, budget_, 0) / 2;
    for (std::size_t i = 0; i < schedulers.size(); ++i) {
      schedulers[i].apply(limits);
      after_pass_("schedule", program_.functions[i]);
    }
  }

  // Words a thread, from the shared memory that the budget's occupancy leaves unused.
  int shared_spill_words() {
    if (!mechanisms_.shared_spills && !program_.functions[0].directives.spill_to_shared) return 0;
    if (std::ranges::any_of(program_.variables, &Variable::is_extern)) {
      budget_.notes.emplace_back("spills stay out of shared memory, because the kernel sizes it at launch");
      return 0;
    }
    Usage usage = budget_.launch;
    usage.vgprs = std::min(budget_.vectors, target_.vector.max_per_wave);
    const int blocks = std::max(occupancy(target_, usage).blocks_per_sm, 1);
    const int bytes = most_allowed(target_, usage, &Usage::shared_bytes, {.blocks_per_sm = blocks}).value_or(0);
    return std::max(0, bytes - usage.shared_bytes - 3) / (4 * usage.block_threads);
  }

  void allocate_function(Function& function) {
    for_each_instruction(function, [&](const Instruction& writer) {
      for_each_written(writer, [&](ValueId value) { value_of(function, value).location = writer.location; });
    });
    leave_ssa(function);
    after_pass_("leave-ssa", function);
    const bool checks = options_.check || std::getenv(kCheckVariable) != nullptr;
    const std::optional<Function> reference = checks ? std::optional(make_reference(function)) : std::nullopt;
    const CallClobbers clobbers = [](const Instruction&, Bank bank) {
      return bank == Bank::Vector ? kCallerSavedRegisters : kAllRegisters;
    };
    allocate(function, {target_, mechanisms_, budget_, clobbers, kCallerSavedRegisters,
                        function.is_kernel ? shared_spill_words() : 0, after_pass_});
    lay_out_blocks(function);
    insert_waits(function, target_.traits);
    after_pass_("finish", function);
    if (reference) check_allocation(program_, *reference, function, clobbers, kCallerSavedRegisters);
    function.values.clear();
    std::erase_if(function.blocks[0].instructions,
                  [](const Instruction& first) { return first.opcode == Opcode::Arguments; });
    // What a later stage added has the counts of the instruction before it.
    decltype(Instruction::live) live;
    for_each_instruction(function, [&](Instruction& instruction) {
      instruction.kept.clear();
      for (int bank = 0; bank < kBankCount; ++bank)
        live[bank] = instruction.live[bank] = instruction.live[bank].value_or(live[bank].value_or(0));
    });
  }

  const Target& target_;
  const CompileOptions& options_;
  const Mechanisms mechanisms_;
  Program program_;
  Budget budget_;
  const AfterPass after_pass_ = [this](std::string_view pass, Function& function) {
    if (options_.after_pass) options_.after_pass(pass, program_, function);
  };
};

Compiled pass_through(Program program, const Target& target, const CompileOptions& options) {
  for (const Function& function : program.functions) require_hardware(program, function, target);
  measure_resources(program);
  require_fit(program, target);
  const AllocationSummary summary = summarise(program, target);
  Compiled compiled{std::move(program), summary, "the allocated file", {}};
  if (options.max_regs || options.min_waves || options.min_blocks || options.max_sgprs || options.max_agprs) {
    compiled.notes.emplace_back("the program is allocated already, so the budget changes nothing");
  }
  return compiled;
}

}  // namespace

Compiled compile(const Program& program, const Target& target, const CompileOptions& options) {
  return program.allocated ? pass_through(program, target, options) : Compiler(program, target, options).run();
}

}  // namespace gpusim::isa
