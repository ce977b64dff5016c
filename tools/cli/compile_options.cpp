#include "tools/cli/compile_options.hpp"

#include <array>

namespace gpusim::cli {

OptionGroup compile_options() {
  return {"Register allocation",
          {{"max-regs", "N", "vector registers per thread; a sweep takes 32,64 or 24:255:8", 0, false, "maxrregcount"},
           {"max-sgprs", "N", "scalar registers per wave"},
           {"max-agprs", "N", "accumulation registers per thread"},
           {"min-waves", "N", "the budget that allows N waves per SIMD, as amdgpu_waves_per_eu"},
           {"min-blocks", "N", "the budget that allows N blocks per SM, as __launch_bounds__"},
           {"strategy", "NAME", "vendor (the default), best or linear-scan"}}};
}

isa::CompileOptions read_compile_options_but_budget(const Arguments& arguments) {
  constexpr auto kStrategies = std::to_array<std::string_view>({"vendor", "best", "linear-scan"});
  isa::CompileOptions options;
  options.max_sgprs = arguments.count("max-sgprs", 0, kMostRegisters);
  options.max_agprs = arguments.count("max-agprs", 0, kMostRegisters);
  options.min_waves = arguments.count("min-waves", 1, 64);
  options.min_blocks = arguments.count("min-blocks", 1, 1024);
  options.strategy = arguments.choice("strategy", kStrategies, isa::Strategy::Vendor);
  return options;
}

isa::CompileOptions read_compile_options(const Arguments& arguments) {
  isa::CompileOptions options = read_compile_options_but_budget(arguments);
  options.max_regs = arguments.count("max-regs", 1, kMostRegisters);
  return options;
}

}  // namespace gpusim::cli
