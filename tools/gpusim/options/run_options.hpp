// The options of a run, each with what it sets. The command line and a study's keys both go through this table.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config/field_override.hpp"
#include "sim/run/request.hpp"
#include "tools/gpusim/options/option.hpp"

namespace gpusim {

inline constexpr std::uint32_t kMostRegisters = 4096;
// As a budget of a sweep or a study: the top of every occupancy step.
inline constexpr std::string_view kSteps = "steps";
// As a budget: the build with no cap.
inline constexpr std::string_view kNoCap = "auto";

// A sim::RunRequest whose files are still to be read.
struct RunSettings {
  std::optional<std::string> arch;
  std::vector<sim::FieldOverride> arch_overrides;
  std::vector<std::filesystem::path> files;
  std::optional<std::filesystem::path> compile_commands;
  sim::InputOptions input;
  sim::BuildOptions build;
  sim::SimulateOptions simulation;
  // Another may keep what it has read.
  std::function<sim::Sources(std::span<const std::filesystem::path>, const sim::InputOptions&)> read_sources =
      sim::read_sources;
};

// It has one of the two functions. Both throw InputError.
struct RunOption {
  Option option;
  // A flag's value is empty.
  void (*set)(RunSettings& settings, const std::string& value) = nullptr;
  // For the options that a study writes as a section of names and values.
  void (*set_named)(RunSettings& settings, const std::string& name, const std::optional<std::string>& value) = nullptr;
};

struct RunOptionGroup {
  std::string_view title;
  std::vector<RunOption> options;

  OptionGroup described() const;
  // Null if it has none of that name.
  const RunOption* find(std::string_view name) const;
};

const RunOptionGroup& arch_options();
const RunOptionGroup& input_options();
const RunOptionGroup& compile_options();
const RunOptionGroup& simulation_options();
std::span<const RunOptionGroup* const> run_option_groups();

// For an option that only the built-in allocator has.
void ask_for_built_in(sim::BuildOptions& build, std::string_view option);

// These read the files that the settings name, and throw InputError.
sim::Arch load_arch(const RunSettings& settings);
sim::Sources load_sources(const RunSettings& settings);
sim::Input load_input(const RunSettings& settings);
sim::RunRequest load_request(const RunSettings& settings);

}  // namespace gpusim
