// From what the user and the kernel ask for to counts of registers. Every figure comes from the occupancy function.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "isa/options/compile_options.hpp"
#include "isa/support/error.hpp"
#include "isa/target/target.hpp"

namespace gpusim::isa {

// A number of registers for each Bank.
using BankCounts = std::array<int, kBankCount>;

// Counts include the registers that the hardware reserves.
struct Budget {
  int vectors = 0;
  int agprs = 0;
  int scalars = 0;
  bool is_given = false;              // else `vectors` is only the most that can launch
  std::optional<int> least_of_roles;  // the smallest role's budget, which a callee keeps to, since any role may call it
  std::string origin;
  Usage launch;  // the block and its shared memory, as far as they are known
  std::vector<std::string> notes;
};

// One function's instructions need more of a bank than the budget gives.
class BudgetTooSmall : public InputError {
 public:
  BudgetTooSmall(const Program& program, Bank short_bank, int given_count, int needed_count, const Operation& needed_by,
                 SourceLocation needed_at, std::string_view caveat = {});

  Operation operation;
  SourceLocation location;
  Bank bank;
  int given;
  int needed;
};

// Whether the options set the vector budget, directly or by an occupancy.
bool gives_budget(const CompileOptions& options);

// Throws InputError for a goal that no budget can meet.
Budget choose_budget(const Function& kernel, const Target& target, const CompileOptions& options,
                     std::optional<std::uint32_t> object_cap);

// To end a message that names a least budget, if the kernel's roles have budgets; otherwise "".
std::string caveat_of_roles(const Function& kernel, const CompileOptions& options);

// The different budgets that the kernel's roles ask for, from the smallest.
std::vector<std::uint32_t> role_budgets_of(const Function& kernel);

// Throws InputError unless there is a count for each of those budgets.
void require_count_for_each_role(const Function& kernel, const std::vector<std::uint32_t>& counts);

// Gives the roles the budgets of CompileOptions::role_regs, if it has any. Throws InputError.
void replace_role_budgets(Function& kernel, const std::vector<std::uint32_t>& counts, int at_launch);

// Roles share out the registers that a block is launched with, so as in CUDA their budgets are dropped, with a note,
// where nothing gives that count.
void settle_role_budgets(const Program& program, Function& kernel, const Target& target, Budget& budget);

// The registers of a budget that the compiler may give to values. `predicates` is how many of those are in use, which
// counts where they come out of the scalar file.
int usable_vectors(const Target& target, int budget);
int usable_predicates(const Target& target, const Budget& budget);
int usable_scalars(const Target& target, const Budget& budget, int predicates);

// The waves of one SIMD that the vendor's compiler expects with that many vector registers.
int expected_waves(const Target& target, const Budget& budget, int vectors);

// The top of an occupancy step: the most vector registers, within the budget, that keep as many waves as `vectors` do.
int top_of_step(const Target& target, const Budget& budget, int vectors);

}  // namespace gpusim::isa
