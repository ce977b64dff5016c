// The compiler: a virtual program in, an allocated one out.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/program.hpp"
#include "isa/mechanisms.hpp"

namespace gpusim::isa {

struct Target;

inline constexpr auto kPassNames =
    std::to_array<std::string_view>({"ssa", "simplify", "predicate", "unroll", "select", "banks", "sink", "remat",
                                     "schedule", "leave-ssa", "coalesce", "spill", "assign", "masks", "finish"});

// Sees a function after each pass. Tests use it to plant bugs, so it may change what it sees.
using PassObserver = std::function<void(std::string_view pass, const Program&, Function&)>;

struct CompileOptions {
  std::string kernel;  // its exact name
  std::optional<Dim3> block;
  std::uint32_t dynamic_shared_bytes = 0;
  std::optional<std::uint32_t> max_regs;
  std::optional<std::uint32_t> max_sgprs;
  std::optional<std::uint32_t> max_agprs;
  std::optional<std::uint32_t> min_waves;
  std::optional<std::uint32_t> min_blocks;
  Strategy strategy = Strategy::Vendor;
  MechanismOverrides overrides;
  bool check = false;  // proves the allocation right, or throws InternalError
  PassObserver after_pass;
};

// Turns on CompileOptions::check for every compile, as the tests do.
inline constexpr const char* kCheckVariable = "GPUSIM_CHECK";

// What an allocated program uses, counted as the vendor's compiler counts: reserved registers are included.
struct AllocationSummary {
  std::uint32_t vgprs = 0;
  std::uint32_t agprs = 0;
  std::uint32_t sgprs = 0;
  std::uint32_t predicates = 0;
  std::uint32_t scratch_bytes = 0;
  std::uint32_t array_bytes = 0;  // the part of scratch_bytes that is local arrays, not spills
  std::uint32_t spill_store_bytes = 0;
  std::uint32_t spill_load_bytes = 0;
  std::uint32_t shared_bytes = 0;  // static, spills included
  std::uint32_t shared_spill_bytes = 0;
  std::uint32_t barriers = 0;  // the highest barrier named, plus one
};

struct Compiled {
  Program program;  // program.allocated->max_regs is the budget in effect
  AllocationSummary summary;
  std::string budget_origin;       // what set it, such as "--max-regs" or ".maxnreg"
  std::vector<std::string> notes;  // for the user, such as a budget that was raised or lowered
};

// An allocated program is checked against the target and passed through. Throws InputError.
Compiled compile(const Program& program, const Target& target, const CompileOptions& options);

// Compiles each function of one file alone, and adds the code to its linkage. Throws InputError.
void add_object_code(Program& unit, const Target& target, const CompileOptions& options);

// Joins virtual programs by symbol name. Throws InputError for a symbol that is defined twice.
Program link(std::vector<Program> units);

}  // namespace gpusim::isa
