// The state that passes hand to one another, and the steps that only decide or record something for later passes.
#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "isa/alloc/allocator.hpp"
#include "isa/analysis/lane_dependence.hpp"
#include "isa/options/budget.hpp"
#include "isa/options/compile_options.hpp"
#include "isa/schedule/schedule.hpp"
#include "isa/select/banks.hpp"

namespace gpusim::isa {

// One kernel that can run, or code for an object file with each function compiled alone.
enum class Output : std::uint8_t { Kernel, Object };

// Functions that are compiled together, under one budget.
struct Group {
  std::vector<std::uint32_t> functions;  // callees first
  Budget budget;
  bool keeps_symbols = false;  // its code names variables and functions, for a later link to resolve
};

// The kernel must be compiled again, with Mechanisms::threads_apart.
class NeedsThreadsApart : public std::exception {};

class Compilation {
 public:
  Compilation(const Program& input, const Target& gpu, const CompileOptions& asked, Output made);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  const Program& source;
  const Target& target;
  const Traits& traits;
  const CompileOptions& options;
  const Mechanisms mechanisms;
  const Output output;
  const bool checks;

  Program program;
  // In the order of compilation. For a kernel, each separately compiled function is a group, and the last is the rest.
  std::vector<Group> groups;
  // A Function pass sets this to have the function go through the passes again from the one of that name.
  std::string_view go_back_to;

  // The driver says which group and function the next passes are to work on.
  void enter(Group& next);
  void enter(std::uint32_t function_index) { function_ = function_index; }
  Group& group() const { return *group_; }
  Function& function() { return program.functions[function_]; }

  // Steps for the program.
  void take_source();
  void order_functions();
  void form_groups();
  void link_objects();
  void stamp_program();

  // Whether divergent branches split the wave at run time. An object's code never does, so that any kernel can call it.
  bool parts_lanes() const {
    return mechanisms.threads_apart && target.can_run_threads_apart() && output == Output::Kernel;
  }
  // Throws NeedsThreadsApart if masks will not serve.
  void examine_lanes();

  // Steps for scheduling.
  void measure_pressure();
  void rematerialize_to_fit();
  void choose_schedule_limits();
  void apply_schedule();

  // Steps around allocation.
  BankRules bank_rules() const;
  void begin_allocation();
  Allocator& allocator() { return allocator_.value(); }
  const Allocator& allocator() const { return allocator_.value(); }
  void record_needs();
  void record_clobbers();
  void prove_allocation();

  // Once every function is allocated: the launch's, then each role's.
  std::vector<LeastBudget> least_budgets() const;

 private:
  ObjectCode* usable_object_code(Function& function, const Budget& budget) const;
  void group_kernel();
  void group_object();
  bool accumulates_in_agprs(const Budget& budget) const;
  bool has_tight_convention() const;
  int shared_spill_words();
  int clobbered_by(const Instruction& call, Bank bank) const;

  LaneUse lane_use_;
  std::optional<std::uint32_t> object_cap_;       // that the LTO objects were built with
  std::vector<std::uint32_t> callees_first_;      // the functions that are not compiled separately
  std::vector<bool> is_internal_;                 // by function; see find_internal_functions
  std::map<std::uint32_t, BankCounts> clobbers_;  // of each allocated function that has a tight convention
  std::vector<LeastBudget> least_budgets_;        // of the kernel's own instructions
  LeastBudget least_of_callees_;

  Group* group_ = nullptr;
  std::map<std::uint32_t, Scheduler> schedulers_;  // by function
  ScheduleLimits limits_;

  std::uint32_t function_ = 0;
  std::optional<Allocator> allocator_;
  std::optional<Function> reference_;  // the function before allocation, for the checker
};

}  // namespace gpusim::isa
