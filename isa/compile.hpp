// The compiler: a virtual program in, an allocated one out.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/alloc/summary.hpp"
#include "isa/ir/program.hpp"
#include "isa/link/link.hpp"
#include "isa/options/compile_options.hpp"
#include "isa/target/target.hpp"

namespace gpusim::isa {

// The passes after which CompileOptions::after_pass sees a function, in the order in which they run.
extern const std::span<const std::string_view> kPassNames;

struct Compiled {
  Program program;  // program.allocated->max_regs is the budget in effect
  AllocationSummary summary;
  std::string budget_origin;       // what set it, such as "--max-regs" or ".maxnreg"
  std::vector<std::string> notes;  // for the user, such as a budget that was raised or lowered
  std::vector<LeastBudget> least;  // the launch's, then each role's; none for a program that came allocated
};

// An allocated program is checked against the target and passed through. Throws InputError.
Compiled compile(const Program& program, const Target& target, const CompileOptions& options);

// Compiles each function of one file alone, and adds the code to its linkage. Throws InputError.
void add_object_code(Program& unit, const Target& target, const CompileOptions& options);

}  // namespace gpusim::isa
