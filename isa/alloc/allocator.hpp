// The steps of register allocation for one function, and what each leaves for the next. isa/compile.cpp has their
// order, and docs/design/allocator.md their invariants.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "isa/alloc/bank_analyses.hpp"
#include "isa/alloc/demand.hpp"
#include "isa/alloc/slots.hpp"
#include "isa/alloc/stage.hpp"
#include "isa/alloc/summary.hpp"
#include "isa/options/budget.hpp"

namespace gpusim::isa {

// How many registers of the bank, from the first, a call may destroy.
using CallClobbers = std::function<int(const Instruction& call, Bank bank)>;

struct AllocationJob {
  const Program& program;  // for the places of errors
  const Target& target;
  const Mechanisms& mechanisms;
  Budget budget;
  CallClobbers clobbers;
  int caller_saved = 0;                // a function that is not a kernel saves the vector registers past these
  int shared_spill_words = 0;          // for each thread
  bool may_drop_role_budgets = false;  // by throwing RolesJoin
  const SpillPolicy* spill_policy = nullptr;
};

// The paths of several roles join before an instruction that one of their budgets is too small for. The kernel must be
// compiled again without those budgets.
struct RolesJoin : std::exception {
  explicit RolesJoin(SourceLocation needed_at) : location(needed_at) {}
  SourceLocation location;
};

class Allocator {
 public:
  // The function must be out of SSA form.
  Allocator(Function& function, AllocationJob job);

  const AllocationJob& job() const { return job_; }

  // Opens the stage of one bank, unless the function has no value in it. Throws InputError if the budget is less than
  // one instruction needs.
  void begin_stage(Bank bank);
  bool has_stage() const { return stage_.has_value(); }
  // The steps of an open stage, in order. The last closes it.
  void coalesce_copies();
  void spill_to_limit();
  void assign_registers();
  // A whole stage.
  void allocate_bank(Bank bank);

  // Waits for wgmmas wherever the vector stage could not leave their registers alone.
  void serialise();
  // Puts the vector registers' spill slots in free AGPRs, shared memory or scratch.
  void place_vector_slots();
  // Puts the spill slots of scalars and masks in lanes of spare vector registers, or in scratch. If there are too few
  // spare ones it may, once, reserve some, restore the function to what the vector stage began with, and give false.
  [[nodiscard]] bool place_scalar_slots();
  // Saves and restores callee-saved registers, joins adjacent spills, and settles the size of the frame.
  void finish_frame();

  // What the function's instructions need, under the launch's budget and then under each role's.
  const std::vector<LeastBudget>& least_budgets() const { return least_budgets_; }
  // For the user, if wgmmas were serialised.
  const std::optional<std::string>& note() const { return note_; }

 private:
  int used(Bank bank) const { return used_[index_of(bank)]; }
  int limit_of(Bank bank) const;
  int vector_limit() const;
  bool colours_whole_ranges() const;
  bool agprs_share_file() const;
  bool has_lane_spills() const;
  bool may_need_lane_registers() const;
  int first_lane_register() const;
  void apply_role_budgets(Stage& stage) const;
  void require_least_vectors();
  void require_role_budget(const Instruction& role);
  LeastBudget as_budget(const LeastRegisters& least) const;
  [[noreturn]] void refuse(Bank bank, int shortfall, const LeastRegisters& least) const;

  int widest_spill() const;
  SlotRules slot_rules(int widest) const;
  SpillArea scratch_area() const;
  void grow_frame(const SpillArea& scratch);
  void save_callee_saved();

  Function& function_;
  const AllocationJob job_;
  const Target& target_;
  const Traits& traits_;
  bool calls_ = false;
  bool has_role_budgets_ = false;
  bool has_wgmma_ = false;  // known from the vector stage on
  bool pins_wgmma_operands_ = false;
  std::vector<LeastBudget> least_budgets_;
  std::optional<std::string> note_;
  int clobbered_ = 0;      // the most vector registers that a call destroys
  int least_vectors_ = 0;  // that one instruction needs
  BankCounts used_{};
  std::optional<Stage> stage_;
  std::optional<BankAnalyses> analyses_;    // of the open stage
  std::optional<int> unspilled_peak_;       // of the open stage, if it has spilled nothing
  int lane_registers_ = 0;                  // vector registers reserved for scalar spills, on the second attempt
  std::optional<Function> before_vectors_;  // what a second attempt starts from
};

}  // namespace gpusim::isa
