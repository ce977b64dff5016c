#include "tools/gpusim/cli/compile_options.hpp"

#include "isa/support/error.hpp"

namespace gpusim::cli {
namespace {

constexpr std::uint32_t kMostCopies = 64;

isa::MechanismOverrides read_overrides(const Arguments& arguments) {
  isa::MechanismOverrides overrides;
  for (const bool on : {false, true}) {
    for (const std::string& name : arguments.items(on ? "enable" : "disable")) {
      if (overrides.switches.emplace(isa::find_switch(name).name, on).first->second != on)
        throw InputError("'" + name + "' is both enabled and disabled");
    }
  }
  if (arguments.has("schedule"))
    overrides.schedule = arguments.choice("schedule", isa::kScheduleNames, isa::SchedulePolicy::Occupancy);
  if (arguments.has("accumulators"))
    overrides.accumulators = arguments.choice("accumulators", isa::kAccumulatorNames, isa::Accumulators::Auto);
  overrides.unroll = arguments.count("unroll", 1, kMostCopies);
  return overrides;
}

}  // namespace

OptionGroup compile_options() {
  return {"Register allocation",
          {{"max-regs", "N", "vector registers per thread; a sweep takes 32,64, 24:255:8 or steps", 0, false,
            "maxrregcount"},
           {"max-sgprs", "N", "scalar registers per wave; a sweep takes a list too"},
           {"max-agprs", "N", "accumulation registers per thread"},
           {"min-waves", "N", "the budget that allows N waves per SIMD, as amdgpu_waves_per_eu"},
           {"min-blocks", "N", "the budget that allows N blocks per SM, as __launch_bounds__"},
           offering({"strategy", "NAME", "vendor (the default), best or linear-scan"}, names_in<isa::kStrategyNames>),
           offering({"disable", "NAME,...", "turn mechanisms off; `--explain mechanisms` lists them", 0, true},
                    isa::switch_names),
           offering({"enable", "NAME,...", "turn mechanisms on, such as shared-spills", 0, true}, isa::switch_names),
           offering({"schedule", "POLICY", "occupancy (the default), ilp or source"}, names_in<isa::kScheduleNames>),
           {"unroll", "N", "copies of each counted loop whose body has no branch; 1 leaves loops as they are"},
           offering({"accumulators", "BANK", "where matrix instructions accumulate: auto (the default), vgpr or agpr"},
                    names_in<isa::kAccumulatorNames>),
           {"check", "", "prove the allocation right with the independent checker"}}};
}

isa::CompileOptions read_compile_options(const Arguments& arguments) {
  isa::CompileOptions options;
  options.max_regs = arguments.count("max-regs", 1, kMostRegisters);
  options.max_sgprs = arguments.count("max-sgprs", 0, kMostRegisters);
  options.max_agprs = arguments.count("max-agprs", 0, kMostRegisters);
  options.min_waves = arguments.count("min-waves", 1, 64);
  options.min_blocks = arguments.count("min-blocks", 1, 1024);
  options.strategy = arguments.choice("strategy", isa::kStrategyNames, isa::Strategy::Vendor);
  options.overrides = read_overrides(arguments);
  options.check = arguments.has("check");
  return options;
}

}  // namespace gpusim::cli
