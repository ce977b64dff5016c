#include "sim/input/launch_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "isa/front/data_fields.hpp"
#include "isa/ir/address_space.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/input/argument_packer.hpp"
#include "sim/input/captured_launch.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/memory_plan.hpp"

namespace gpusim::sim {
namespace {

using isa::DataSpec;

constexpr std::uint64_t kMostBlockThreads = 1024;
constexpr std::uint64_t kMostBlocks = std::uint64_t{1} << 48;
constexpr std::string_view kAdvice = "`gpusim init` writes a launch file to edit";

std::string shape(isa::Dim3 size) { return fmt::format("{} x {} x {}", size.x, size.y, size.z); }

void check_shape(const isa::Function& kernel, const LaunchPlan& launch, const isa::LaunchSpec& spec) {
  const std::string name = plain_name(kernel.name);
  const isa::Dim3 block = launch.block;
  const WideInt threads = WideInt{block.x} * block.y * block.z;
  const WideInt blocks = WideInt{launch.grid.x} * launch.grid.y * launch.grid.z;
  // A size that has no place in a file was given as an option.
  const auto refuse_block = [&](const std::string& message) {
    refuse_launch(spec, spec.block_at, (spec.block && spec.block_at.line == 0 ? "--block: " : "") + message);
  };
  if (threads == 0 || threads > kMostBlockThreads)
    refuse_block(fmt::format("a block has 1 to {} threads, not {}", kMostBlockThreads, threads));
  if (blocks == 0 || blocks > kMostBlocks) {
    refuse_launch(
        spec, spec.grid_at,
        fmt::format("{}a grid has 1 to 2^48 blocks, not {}", spec.grid_at.line == 0 ? "--grid: " : "", blocks));
  }
  if (const auto& required = kernel.directives.required_block; required && *required != block) {
    refuse_block(fmt::format("'{}' requires {} threads in a block ({} x {} x {}, by .reqntid), not {} x {} x {}", name,
                             required->count(), required->x, required->y, required->z, block.x, block.y, block.z));
  }
  if (const auto& most = kernel.directives.max_threads; most && threads > *most) {
    refuse_block(fmt::format("'{}' allows at most {} threads in a block (by .maxntid or __launch_bounds__), not {}",
                             name, *most, threads));
  }
}

void check_names_differ(std::initializer_list<std::span<const DataSpec>> lists) {
  std::set<std::string_view> names;
  for (const std::span<const DataSpec> specs : lists) {
    for (const DataSpec& spec : specs) {
      if (!spec.name.empty() && !names.insert(spec.name).second)
        refuse_data(spec, spec.position, "this name is given twice");
    }
  }
}

// Arguments go by position, so the name of another parameter shows a slip in their order.
void check_order(const isa::Function& kernel, std::size_t index, const DataSpec& spec) {
  const auto named = std::ranges::find(kernel.parameters, spec.name, &isa::Parameter::name);
  if (named == kernel.parameters.end() || kernel.parameters[index].name == spec.name) return;
  refuse_data(spec, spec.position,
              fmt::format("it stands where parameter '{}' does; give the arguments in the order of the parameters",
                          kernel.parameters[index].name));
}

[[noreturn]] void refuse_variable(const isa::Program& program, const DataSpec& spec) {
  std::vector<std::string> names;
  for (const isa::Variable& variable : program.variables) {
    if (variable.space == isa::Space::Global || variable.space == isa::Space::Constant)
      names.push_back(plain_name(variable.name));
  }
  refuse_data(spec, spec.position,
              "the program has no such __constant__ or __device__ variable" +
                  (names.empty() ? "" : "; " + suggest(spec.name, names)));
}

void add_global(const isa::Program& program, DataSpec spec, LaunchPlan& launch) {
  const std::optional<std::uint64_t> address = plan_address(spec);
  spec.address = {};
  std::optional<BufferPlan> plan;
  if (!address || !written_fields(spec).empty()) plan = plan_buffer(spec);
  const isa::Variable* variable = find_variable(program, spec.name);
  // An allocated listing may leave out variables that its kernel does not use.
  if (variable == nullptr && program.allocated) return;
  if (variable == nullptr) refuse_variable(program, spec);
  if (std::ranges::count(launch.globals, variable->name, &BufferPlan::name) != 0 ||
      std::ranges::count(launch.pinned, variable->name, &PinnedVariable::name) != 0)
    refuse_data(spec, spec.position, "this variable is given twice");
  if (address) {
    launch.pinned.push_back({variable->name, *address, variable->bytes,
                             std::make_shared<const std::string>(variable->initial.begin(), variable->initial.end())});
  }
  if (!plan) return;
  if (plan->bytes() > variable->bytes) {
    refuse_data(spec, spec.position,
                fmt::format("it has {} bytes, but the variable has {}", plan->bytes(), variable->bytes));
  }
  plan->name = variable->name;
  launch.globals.push_back(std::move(*plan));
}

void add_arguments(const isa::Function& kernel, const isa::LaunchSpec& spec, LaunchPlan& launch) {
  const auto groups = group_by_parameter(spec.arguments);
  if (groups.size() != kernel.parameters.size()) {
    refuse_launch(
        spec, groups.empty() ? spec.position : spec.arguments_at,
        fmt::format("{} takes {} arguments, but the launch gives {}; {}", signature(kernel), kernel.parameters.size(),
                    groups.size(), spec.captured.empty() ? kAdvice : "edit 'args' to match"));
  }
  for (std::size_t i = 0; i < groups.size(); ++i) check_order(kernel, i, groups[i][0]);
  pack_arguments(kernel, groups, spec.memory, launch);
}

}  // namespace

void refuse_launch(const isa::LaunchSpec& spec, Position at, const Diagnostic& message) {
  if (at.line == 0) throw InputError(message);
  throw error_in_file(spec.origin, at, message);
}

std::optional<isa::Dim3> cluster_of(const isa::Function& kernel, const isa::LaunchSpec& spec) {
  const isa::Directives& directives = kernel.directives;
  const std::optional<isa::Dim3> cluster = spec.cluster ? spec.cluster : directives.required_cluster;
  if (!cluster) return cluster;
  const auto refuse = [&](const std::string& message) {
    refuse_launch(spec, spec.cluster_at, (spec.cluster && spec.cluster_at.line == 0 ? "--cluster: " : "") + message);
  };
  const WideInt blocks = WideInt{cluster->x} * cluster->y * cluster->z;
  if (blocks == 0 || blocks > INT32_MAX) refuse(fmt::format("no GPU has clusters of {} blocks", blocks));
  if (const auto& required = directives.required_cluster; required && *required != *cluster) {
    refuse(fmt::format("'{}' requires clusters of {} blocks (by .reqnctapercluster or __cluster_dims__), not {}",
                       plain_name(kernel.name), shape(*required), shape(*cluster)));
  }
  if (const auto& most = directives.max_cluster_blocks; most && blocks > *most) {
    refuse(fmt::format("'{}' allows at most {} blocks in a cluster (by .maxclusterrank or __launch_bounds__), not {}",
                       plain_name(kernel.name), *most, blocks));
  }
  if (const auto& grid = spec.grid;
      grid && (grid->x % cluster->x != 0 || grid->y % cluster->y != 0 || grid->z % cluster->z != 0)) {
    refuse_launch(spec, spec.grid_at,
                  fmt::format("{}a grid of {} blocks does not divide into clusters of {}",
                              spec.grid_at.line == 0 ? "--grid: " : "", shape(*grid), shape(*cluster)));
  }
  return cluster;
}

LaunchPlan resolve_launch(const isa::Program& program, const isa::LaunchSpec& spec) {
  const isa::Function& kernel = choose_kernel(program, spec.kernel);
  const auto block = spec.block ? spec.block : kernel.directives.required_block;
  if (!spec.grid || !block) {
    refuse_launch(spec, spec.position,
                  fmt::format("the launch of {} has no {}: give --grid, --block and an --arg for each parameter, or a "
                              "launch file ({})",
                              signature(kernel), spec.grid ? "block" : "grid", kAdvice));
  }
  LaunchPlan launch{*spec.grid, *block, spec.shared_bytes};
  check_shape(kernel, launch, spec);
  launch.cluster = cluster_of(kernel, spec);
  if (kernel.directives.needs_cluster && !launch.cluster) {
    refuse_launch(spec, spec.position,
                  fmt::format("'{}' must be launched in clusters (by .explicitcluster); give their size, as in "
                              "'cluster: [2, 1, 1]' or --cluster 2",
                              plain_name(kernel.name)));
  }

  check_names_differ({spec.arguments, spec.memory});
  check_names_differ({spec.globals});
  try {
    add_arguments(kernel, spec, launch);
  } catch (const InputError& error) {
    const std::string change = change_of_parameters(kernel, spec);
    if (change.empty()) throw;
    Diagnostic both = error.diagnostic();
    both.text += "\n" + change;
    throw InputError(std::move(both));
  }
  for (const DataSpec& global : spec.globals) add_global(program, global, launch);
  plan_memory(spec.memory, launch);
  require_apart(program, spec, launch);
  return launch;
}

}  // namespace gpusim::sim
