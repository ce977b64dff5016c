// What a caller asks of the compiler.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/program.hpp"
#include "isa/options/mechanisms.hpp"
#include "isa/options/spill_policy.hpp"

namespace gpusim::isa {

// Sees a function after each pass, by its name in kPassNames. Tests use it to plant bugs, so it may change what it
// sees.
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
  bool check = false;  // verifies the code after each pass and proves the allocation right, or throws InternalError
  PassObserver after_pass;
  // Take the place of the different budgets that the kernel's roles ask for, from the smallest of those to the largest.
  std::vector<std::uint32_t> role_regs;
  SpillPolicy spill_policy;  // in place of the spiller's own choices
};

// Turns on CompileOptions::check for every compile, as the tests do.
inline constexpr const char* kCheckVariable = "GPUSIM_CHECK";

}  // namespace gpusim::isa
