#include "isa/back_end.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>

#include "isa/alloc/allocate.hpp"
#include "isa/check/checker.hpp"
#include "isa/ir/resources.hpp"
#include "isa/link/symbols.hpp"
#include "isa/machine/finish.hpp"
#include "isa/opt/control_flow.hpp"
#include "isa/opt/promote.hpp"
#include "isa/opt/sink.hpp"
#include "isa/opt/ssa.hpp"
#include "isa/schedule/schedule.hpp"
#include "isa/select/calls.hpp"
#include "isa/select/lower.hpp"
#include "isa/select/select.hpp"

namespace gpusim::isa {
namespace {

constexpr int kAllRegisters = std::numeric_limits<int>::max();
// Left free by the scheduler, so that tuples find aligned places without moves.
constexpr int kSchedulingSlack = 2;

class BackEnd {
 public:
  BackEnd(Program& program, const Group& group, const Target& target, const CompileOptions& options, Budget& budget)
      : program_(program),
        group_(group),
        target_(target),
        options_(options),
        budget_(budget),
        mechanisms_(choose_mechanisms(options.strategy, target.traits, options.overrides)) {}

  void run() {
    if (mechanisms_.accumulators != Accumulators::Auto &&
        accumulates_in_agprs() != (mechanisms_.accumulators == Accumulators::Agpr)) {
      budget_.notes.push_back(target_.name +
                              " leaves no choice of where to accumulate, so --accumulators changes nothing");
    }
    for (const std::uint32_t index : group_.functions) select(program_.functions[index]);
    schedule();
    for (const std::uint32_t index : group_.functions) allocate_function(index);
  }

 private:
  void select(Function& function) {
    canonicalise(function);
    enter_ssa(function);
    after_pass_("ssa", function);
    simplify(function);
    if (mechanisms_.promotion) promote_locals(program_, function);
    lay_out_frame(program_, function);
    if (group_.is_laid_out) resolve_symbols(program_, function);
    lower(function, target_, mechanisms_, {mechanisms_.uniformity, accumulates_in_agprs()}, after_pass_);
  }

  // LLVM's rule where there is a choice: AGPRs only when the budget is more than the vector registers alone can hold.
  bool accumulates_in_agprs() const {
    if (target_.vector.agpr_file == AgprFile::None) return false;
    if (!target_.traits.matrix_in_vectors) return true;
    return mechanisms_.accumulators == Accumulators::Auto ? budget_.vectors > target_.vector.max_per_wave
                                                          : mechanisms_.accumulators == Accumulators::Agpr;
  }

  void schedule() {
    const int most = usable_vectors(target_, budget_.vectors) - static_cast<int>(mechanisms_.habits.spill_margin) / 2;
    const WavesAt waves_at = [&](int vectors) {
      return expected_waves(target_, budget_, vectors + target_.unusable_vectors());
    };
    std::vector<Scheduler> schedulers;
    int peak = 0;
    for (const std::uint32_t index : group_.functions) {
      Function& function = program_.functions[index];
      const BlockMap<int> peaks = schedulers.emplace_back(function, target_, mechanisms_, waves_at, most).least_peaks();
      if (mechanisms_.rematerialization && std::ranges::max(peaks) > most && rematerialize(function, peaks, most)) {
        schedulers.pop_back();
        schedulers.emplace_back(function, target_, mechanisms_, waves_at, most);
      }
      after_pass_("remat", function);
      peak = std::max(peak, std::ranges::max(schedulers.back().least_peaks()));
    }
    BankCounts limits{};
    limits[index_of(Bank::Vector)] = registers_to_spend(peak, most);
    limits[index_of(Bank::Accumulator)] = budget_.agprs;
    limits[index_of(Bank::Predicate)] = usable_predicates(target_, budget_) - 1;
    limits[index_of(Bank::Scalar)] = usable_scalars(target_, budget_, 0) / 2;
    for (std::size_t i = 0; i < schedulers.size(); ++i) {
      schedulers[i].apply(limits, target_.unusable_vectors() + kSchedulingSlack,
                          limits[index_of(Bank::Vector)] + kSchedulingSlack >= most);
      after_pass_("schedule", program_.functions[group_.functions[i]]);
    }
  }

  // A budget is something to spend: a cap in full where that is the compiler's habit, else the occupancy step.
  int registers_to_spend(int peak, int most) const {
    const CompilerHabits& habits = mechanisms_.habits;
    if (peak > most && habits.schedules_past_cap) return usable_vectors(target_, largest_vector_budget(target_));
    // What the peak spills is mostly out of the way elsewhere too, which a compiler that is not frugal counts on.
    if (peak > most && habits.spill_margin != 0) return peak;
    const bool spends_cap = mechanisms_.schedule == SchedulePolicy::Ilp || (budget_.is_given && habits.spends_cap);
    const int needed = peak + target_.unusable_vectors() + static_cast<int>(habits.spill_margin) / 2;
    const int budget = spends_cap ? budget_.vectors : top_of_step(target_, budget_, needed);
    return std::min(usable_vectors(target_, budget) - kSchedulingSlack, most);
  }

  // Words a thread, from the shared memory that the budget's occupancy leaves unused.
  int shared_spill_words(const Function& function) {
    if (!function.is_kernel || (!mechanisms_.shared_spills && !function.directives.spill_to_shared)) return 0;
    if (!group_.is_laid_out || std::ranges::any_of(program_.variables, &Variable::is_extern)) {
      budget_.notes.emplace_back(
          "spills stay out of shared memory, because its size is not known when the kernel is compiled");
      return 0;
    }
    const Usage usage = with_vector_budget(target_, budget_.launch, budget_.vectors);
    const int blocks = std::max(occupancy(target_, usage).blocks_per_sm, 1);
    const int bytes = most_allowed(target_, usage, &Usage::shared_bytes, {.blocks_per_sm = blocks}).value_or(0);
    return std::max(0, bytes - usage.shared_bytes - 3) / (4 * usage.block_threads);
  }

  int clobbered_by(const Instruction& call, Bank bank) const {
    const auto tight = is_direct_call(call) ? destroyed_.find(call.sources[0].index) : destroyed_.end();
    if (tight != destroyed_.end()) return tight->second[index_of(bank)];
    return bank == Bank::Vector ? kCallerSavedRegisters : kAllRegisters;
  }

  void note_destroyed(std::uint32_t index) {
    Function& function = program_.functions[index];
    count_registers(function);
    BankCounts destroyed{};
    std::ranges::copy(function.resources.registers, destroyed.begin());
    for_each_instruction(function, [&](const Instruction& call) {
      for (int bank = 0; call.opcode == Opcode::Call && bank < kBankCount; ++bank)
        destroyed[bank] = std::max(destroyed[bank], clobbered_by(call, static_cast<Bank>(bank)));
    });
    destroyed_[index] = destroyed;
  }

  void allocate_function(std::uint32_t index) {
    Function& function = program_.functions[index];
    for_each_instruction(function, [&](const Instruction& writer) {
      for_each_written(writer, [&](ValueId value) { value_of(function, value).location = writer.location; });
    });
    leave_ssa(function);
    after_pass_("leave-ssa", function);
    const bool checks = options_.check || std::getenv(kCheckVariable) != nullptr;
    const std::optional<Function> reference = checks ? std::optional(make_reference(function)) : std::nullopt;
    const bool is_tight = mechanisms_.tight_calls && group_.internal[index];
    const int caller_saved = is_tight ? kAllRegisters : kCallerSavedRegisters;
    const CallClobbers clobbers = [this](const Instruction& call, Bank bank) { return clobbered_by(call, bank); };
    Budget budget = budget_;
    if (!function.is_kernel) budget.vectors = std::min(budget.vectors, budget_.least_of_roles.value_or(budget.vectors));
    allocate(function, {program_, target_, mechanisms_, budget, clobbers, caller_saved, shared_spill_words(function),
                        after_pass_});
    lay_out_blocks(function);
    insert_waits(function, target_.traits);
    after_pass_("finish", function);
    if (reference) check_allocation(program_, *reference, function, clobbers, caller_saved);
    if (is_tight) note_destroyed(index);
    drop_compiler_notes(function);
  }

  Program& program_;
  const Group& group_;
  const Target& target_;
  const CompileOptions& options_;
  Budget& budget_;
  const Mechanisms mechanisms_;
  std::map<std::uint32_t, BankCounts> destroyed_;  // by the functions with a tight convention
  const AfterPass after_pass_ = [this](std::string_view pass, Function& function) {
    if (options_.after_pass) options_.after_pass(pass, program_, function);
  };
};

}  // namespace

void compile_group(Program& program, const Group& group, const Target& target, const CompileOptions& options,
                   Budget& budget) {
  BackEnd(program, group, target, options, budget).run();
}

}  // namespace gpusim::isa
