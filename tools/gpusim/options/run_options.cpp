#include "tools/gpusim/options/run_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"
#include "sim/config/load.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/input/dimensions.hpp"
#include "tools/gpusim/options/compile_commands.hpp"
#include "tools/gpusim/options/values.hpp"

namespace gpusim {
namespace {

using Text = const std::string&;
using MaybeText = const std::optional<std::string>&;

// The enumerators are in the order of `names`.
template <class Enum>
Enum parse_enum(Text text, std::string_view option, std::span<const std::string_view> names) {
  return static_cast<Enum>(parse_choice(text, option, names));
}

// A slash, as reports write it, does as well as a comma.
std::vector<std::uint32_t> parse_split(std::string text) {
  std::ranges::replace(text, '/', ',');
  std::vector<std::uint32_t> counts;
  for (const std::string& count : split(text, ','))
    counts.push_back(parse_count(count, "role-regs", 1, kMostRegisters));
  if (counts.empty()) throw InputError("--role-regs takes a count for each role, as in 40,232");
  return counts;
}

void override_field(RunSettings& run, Text key, MaybeText value) {
  if (!value || key.empty()) sim::refuse_field_override(value ? "=" + *value : key);
  run.arch_overrides.push_back({key, *value});
}

// A name may carry a type and a count, and a value further keys, so the two are read as one.
void add_argument(RunSettings& run, Text head, MaybeText value) {
  run.input.arguments.push_back(sim::parse_argument(value ? head + "=" + *value : head));
}

void add_define(RunSettings& run, Text name, MaybeText given) {
  const std::string value = given.value_or("1");
  if (name.empty() || value.empty())
    throw InputError(fmt::format("--define takes NAME or NAME=VALUE, not '{}={}'", name, value));
  if (!run.input.defines.emplace(name, value).second) throw InputError(fmt::format("-D {} is given twice", name));
}

template <bool kIsOn>
void switch_mechanisms(RunSettings& run, Text names) {
  ask_for_built_in(run.build, kIsOn ? "--enable" : "--disable");
  for (const std::string& name : split(names, ',')) {
    if (run.build.compile.overrides.switches.emplace(isa::find_switch(name).name, kIsOn).first->second != kIsOn)
      throw InputError("'" + name + "' is both enabled and disabled");
  }
}

}  // namespace

OptionGroup RunOptionGroup::described() const {
  OptionGroup group{title, std::vector<Option>(options.size())};
  std::ranges::transform(options, group.options.begin(), &RunOption::option);
  return group;
}

const RunOption* RunOptionGroup::find(std::string_view name) const {
  const auto found = std::ranges::find(options, name, [](const RunOption& row) { return row.option.name; });
  return found == options.end() ? nullptr : &*found;
}

const RunOptionGroup& arch_options() {
  static const RunOptionGroup kGroup{
      "Architecture",
      {{offering({"arch", "NAME|FILE", "a built-in GPU (see `gpusim archs`) or an architecture file", 'a'},
                 sim::built_in_arch_names),
        [](RunSettings& run, Text text) { run.arch = text; }},
       {{"set", "KEY=VALUE", "override one of its fields, such as l2.latency=300", 0, true}, nullptr, override_field}}};
  return kGroup;
}

const RunOptionGroup& input_options() {
  static const RunOptionGroup kGroup{
      "Kernel and launch",
      {{{"program", "FILE", "in place of the launch file's program, such as its edited source", 0, true},
        [](RunSettings& run, Text text) { run.input.programs.emplace_back(text); }},
       {{"kernel", "NAME", "which kernel, where there are several", 'k'},
        [](RunSettings& run, Text text) { run.input.kernel = text; }},
       {{"grid", "X[,Y[,Z]]", "blocks in the grid"},
        [](RunSettings& run, Text text) { run.input.grid = sim::parse_dimensions(text, "--grid"); }},
       {{"block", "X[,Y[,Z]]", "threads in a block"},
        [](RunSettings& run, Text text) { run.input.block = sim::parse_dimensions(text, "--block"); }},
       {{"cluster", "X[,Y[,Z]]", "blocks in a cluster, where the kernel does not fix them"},
        [](RunSettings& run, Text text) { run.input.cluster = sim::parse_dimensions(text, "--cluster"); }},
       {{"shared-bytes", "N", "dynamic shared memory for each block"},
        [](RunSettings& run, Text text) { run.input.shared_bytes = parse_count(text, "shared-bytes", 0, 1 << 30); }},
       {{"arg", "SPEC", "give or change a kernel argument, such as n=1024", 0, true}, nullptr, add_argument},
       {{"define", "NAME=VALUE", "a .isa constant, or a macro for CUDA and HIP source", 'D', true},
        nullptr,
        add_define},
       {{"include", "FOLDER", "where to look for included files", 'I', true},
        [](RunSettings& run, Text text) { run.input.include_folders.emplace_back(text); }},
       {{"flag", "FLAG", "for the compiler of source or PTX, as in --flag=--use_fast_math", 0, true},
        [](RunSettings& run, Text text) {
          std::ranges::move(sim::split_command(text), std::back_inserter(run.input.flags));
        }},
       {{"compile-commands", "FOLDER", "take each source file's flags from its compile_commands.json"},
        [](RunSettings& run, Text text) { run.compile_commands = text; }},
       {offering({"link", "MODE", "how several files are joined: separate, lto (the default) or whole"},
                 names_in<sim::kLinkModeNames>),
        [](RunSettings& run, Text text) {
          run.input.link = parse_enum<sim::LinkMode>(text, "link", sim::kLinkModeNames);
        }}}};
  return kGroup;
}

const RunOptionGroup& compile_options() {
  constexpr std::uint32_t kMostCopies = 64;
  static const RunOptionGroup kGroup{
      "Register allocation",
      {{offering({"compiler", "WHOSE", "auto (the default), real for the vendor's, or built-in"},
                 names_in<sim::kCompilerNames>),
        [](RunSettings& run, Text text) {
          run.build.compiler = parse_enum<sim::Compiler>(text, "compiler", sim::kCompilerNames);
        }},
       {{"max-regs", "N", "vector registers per thread, or auto; a sweep takes auto,32,64, 24:255:8 or steps", 0, false,
         "maxrregcount"},
        [](RunSettings& run, Text text) {
          if (!same_letters(text, kNoCap))
            run.build.compile.max_regs = parse_count(text, "max-regs", 1, kMostRegisters);
        }},
       {{"role-regs", "N,N", "the budgets of the kernel's roles, from its smallest to its largest, as in 40,232"},
        [](RunSettings& run, Text text) { run.build.compile.role_regs = parse_split(text); }},
       {{"max-sgprs", "N", "scalar registers per wave; a sweep takes a list too"},
        [](RunSettings& run, Text text) {
          ask_for_built_in(run.build, "--max-sgprs");
          run.build.compile.max_sgprs = parse_count(text, "max-sgprs", 0, kMostRegisters);
        }},
       {{"max-agprs", "N", "accumulation registers per thread"},
        [](RunSettings& run, Text text) {
          ask_for_built_in(run.build, "--max-agprs");
          run.build.compile.max_agprs = parse_count(text, "max-agprs", 0, kMostRegisters);
        }},
       {{"min-waves", "N", "the budget that allows N waves per SIMD, as amdgpu_waves_per_eu"},
        [](RunSettings& run, Text text) { run.build.compile.min_waves = parse_count(text, "min-waves", 1, 64); }},
       {{"min-blocks", "N", "the budget that allows N blocks per SM, as __launch_bounds__"},
        [](RunSettings& run, Text text) { run.build.compile.min_blocks = parse_count(text, "min-blocks", 1, 1024); }},
       {offering({"strategy", "NAME", "vendor (the default), best or linear-scan"}, names_in<isa::kStrategyNames>),
        [](RunSettings& run, Text text) {
          ask_for_built_in(run.build, "--strategy");
          run.build.compile.strategy = parse_enum<isa::Strategy>(text, "strategy", isa::kStrategyNames);
        }},
       {offering({"disable", "NAME,...", "turn mechanisms off; `--explain mechanisms` lists them", 0, true},
                 isa::switch_names),
        switch_mechanisms<false>},
       {offering({"enable", "NAME,...", "turn mechanisms on, such as shared-spills", 0, true}, isa::switch_names),
        switch_mechanisms<true>},
       {offering({"schedule", "POLICY", "occupancy (the default), ilp or source"}, names_in<isa::kScheduleNames>),
        [](RunSettings& run, Text text) {
          ask_for_built_in(run.build, "--schedule");
          run.build.compile.overrides.schedule = parse_enum<isa::SchedulePolicy>(text, "schedule", isa::kScheduleNames);
        }},
       {{"unroll", "N", "copies of each counted loop whose body has no branch; 1 leaves loops as they are"},
        [](RunSettings& run, Text text) {
          ask_for_built_in(run.build, "--unroll");
          run.build.compile.overrides.unroll = parse_count(text, "unroll", 1, kMostCopies);
        }},
       {offering({"accumulators", "BANK", "where matrix instructions accumulate: auto (the default), vgpr or agpr"},
                 names_in<isa::kAccumulatorNames>),
        [](RunSettings& run, Text text) {
          ask_for_built_in(run.build, "--accumulators");
          run.build.compile.overrides.accumulators =
              parse_enum<isa::Accumulators>(text, "accumulators", isa::kAccumulatorNames);
        }},
       {{"check", "", "verify the code after each pass, and prove the allocation right"}, [](RunSettings& run, Text) {
          ask_for_built_in(run.build, "--check");
          run.build.compile.check = true;
        }}}};
  return kGroup;
}

const RunOptionGroup& simulation_options() {
  static const RunOptionGroup kGroup{
      "Simulation",
      {{offering({"mode", "MODE", "auto (the default), full, sampled or functional"}, names_in<sim::kRunModeNames>),
        [](RunSettings& run, Text text) {
          run.simulation.mode = parse_enum<sim::RunMode>(text, "mode", sim::kRunModeNames);
        }},
       {{"sample-sms", "N", "--mode sampled on so many SMs, in place of 6: fewer are quicker and rougher"},
        [](RunSettings& run, Text text) {
          if (run.simulation.mode != sim::RunMode::Auto && run.simulation.mode != sim::RunMode::Sampled)
            throw InputError("--sample-sms is for --mode sampled; leave out one of the two options");
          run.simulation.mode = sim::RunMode::Sampled;
          run.simulation.sample_sms = parse_count(text, "sample-sms", 1, 1024);
        }},
       {offering({"l2-start", "STATE", "empty (the default), or dirty as after a benchmark's clearing write"},
                 names_in<sim::kL2StartNames>),
        [](RunSettings& run, Text text) {
          run.simulation.l2_start = parse_enum<sim::L2Start>(text, "l2-start", sim::kL2StartNames);
        }},
       {offering({"prefer-cache", "WHICH", "none (the default), or shared for the largest carve-out of shared memory"},
                 names_in<sim::kCachePreferenceNames>),
        [](RunSettings& run, Text text) {
          run.simulation.cache_preference =
              parse_enum<sim::CachePreference>(text, "prefer-cache", sim::kCachePreferenceNames);
        }},
       {{"jobs", "N", "threads; results do not depend on it (default: every core)", 'j'},
        [](RunSettings& run, Text text) { run.simulation.threads = parse_count(text, "jobs", 1, 1024); }},
       {{"max-instructions", "N", "wave instructions that may run with no block finishing (default: 1e9)"},
        [](RunSettings& run, Text text) {
          run.simulation.execution.max_instructions = parse_count(text, "max-instructions", 1, 1'000'000'000'000);
        }},
       {{"max-cycles", "N", "cycles that a timed run may take (default: 1e11)"}, [](RunSettings& run, Text text) {
          run.simulation.execution.max_cycles = parse_count(text, "max-cycles", 1, 100'000'000'000'000);
        }}}};
  return kGroup;
}

std::span<const RunOptionGroup* const> run_option_groups() {
  static const std::array kGroups{&arch_options(), &input_options(), &compile_options(), &simulation_options()};
  return kGroups;
}

void ask_for_built_in(sim::BuildOptions& build, std::string_view option) {
  if (build.obstacle.empty()) build.obstacle = fmt::format("{} is for the built-in allocator", option);
}

sim::Arch load_arch(const RunSettings& settings) {
  if (!settings.arch) {
    throw InputError(fmt::format("--arch is needed: an architecture file, or one of {}",
                                 fmt::join(sim::built_in_arch_names(), ", ")));
  }
  return sim::load_arch(*settings.arch, settings.arch_overrides);
}

sim::Sources load_sources(const RunSettings& settings) {
  if (settings.files.empty()) throw InputError("an input is needed: a .isa, .ptx, .cu or .hip file, or a launch file");
  sim::InputOptions options = settings.input;
  if (!options.gpu && settings.arch) options.gpu.emplace(load_arch(settings));
  if (settings.compile_commands) options.flags_by_file = read_compile_commands(*settings.compile_commands);
  return settings.read_sources(settings.files, options);
}

sim::Input load_input(const RunSettings& settings) { return sim::link_sources(load_sources(settings), settings.input); }

sim::RunRequest load_request(const RunSettings& settings) {
  auto arch = std::make_shared<const sim::Arch>(load_arch(settings));
  return {std::move(arch), sim::make_workload(load_input(settings)), settings.build, settings.simulation};
}

}  // namespace gpusim
