#include "sim/driver/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/ir/values.hpp"
#include "isa/link/extract_kernel.hpp"
#include "isa/link/placement.hpp"
#include "sim/driver/kernel.hpp"
#include "sim/input/captured_launch.hpp"
#include "sim/input/kernel_names.hpp"

namespace gpusim::sim {
namespace {

std::optional<Input> input_from(const Sources& source, const std::string& symbol, const KeptLaunch& kept) {
  const std::vector<isa::Function>& functions = source.units.front().functions;
  auto kernel = std::ranges::find(functions, symbol, &isa::Function::name);
  if (kernel == functions.end()) {
    kernel = std::ranges::find_if(functions, [&](const isa::Function& one) {
      return one.is_kernel && plain_name(one.name) == plain_name(symbol);
    });
  }
  if (kernel == functions.end()) return std::nullopt;
  const Launch& launch = kept.launch;
  Input input = link_sources(source, {.kernel = kernel->name,
                                      .grid = launch.grid,
                                      .block = launch.block,
                                      .cluster = launch.cluster,
                                      .shared_bytes = launch.shared_bytes});
  for (const auto& [variable, address] : kept.module->variables()) {
    const isa::Variable* own = find_variable(input.program, variable.name);
    if (own != nullptr && variable.space == isa::Space::Global) input.vendor.bases.pinned[own->name] = address;
  }
  isa::place_symbols(input.program, input.vendor.bases);
  return input;
}

Input input_of(const ProgramOptions& options, const std::string& symbol, const KeptLaunch& kept) {
  for (const Sources& source : options.sources) {
    if (std::optional<Input> input = input_from(source, symbol, kept)) return std::move(*input);
  }
  Input input = kept.module->input_for(symbol, kept.launch);
  if (!input.vendor.has_only_machine_code) return input;
  throw InputError(fmt::format("the program holds only its machine code; give {}--source with the file that has it",
                               input.vendor.is_for_amd() ? "" : "nvcc -arch, which keeps the PTX, or "));
}

bool calls_through_pointers(const Input& input) {
  bool calls = false;
  for (const isa::Function& function : isa::extract_kernel(input.program, input.launch.kernel).functions) {
    for_each_instruction(function, [&](const isa::Instruction& one) {
      calls |= one.opcode == isa::Opcode::Call && !is_direct_call(one);
    });
  }
  return calls;
}

// Each build makes the variables afresh, with its own addresses in virtual tables, and gets those that have changed.
void hand_over_variables(const KeptLaunch& kept, Workload& workload, Context& memory) {
  for (const auto& [variable, address] : kept.module->variables()) {
    const isa::Variable* own = find_variable(workload.input.program, variable.name);
    if (own == nullptr || variable.bytes == 0) continue;
    const std::span<const std::uint8_t> bytes =
        kept.memory.bytes_to_read(address, std::min(variable.bytes, own->bytes));
    if (!is_as_at_first(variable, bytes)) {
      workload.launch.globals.push_back({{.name = own->name, .count = bytes.size()},
                                         std::make_shared<const std::string>(bytes.begin(), bytes.end())});
    }
    if (variable.space == isa::Space::Global) memory.memory().erase(*memory.memory().find(address));
  }
}

}  // namespace

RunRequest replay_request(const ProgramOptions& options, const std::string& symbol, const KeptLaunch& kept) {
  const auto workload = std::make_shared<Workload>(Workload{input_of(options, symbol, kept)});
  const Input& input = workload->input;
  if (const std::string caveat = caveat_of_function_pointers(input.program);
      !caveat.empty() && calls_through_pointers(input))
    throw InputError(caveat);
  const std::vector<isa::Parameter>& parameters = choose_kernel(input.program, input.launch.kernel).parameters;
  if (!std::ranges::equal(parameters, kept.parameter_bytes, {}, &isa::Parameter::bytes))
    throw InputError("its parameters in the source are not those in the program");
  StagedBuffers staged{kept.memory.snapshot(), kept.launch};
  Launch& launch = staged.launch;
  launch.parameters = lay_out_arguments(parameters, kept.arguments);
  workload->launch = {
      .grid = launch.grid, .block = launch.block, .shared_bytes = launch.shared_bytes, .cluster = launch.cluster};
  hand_over_variables(kept, *workload, staged.context);
  return {options.arch, workload, options.build, kept.simulation,
          std::make_shared<const StagedBuffers>(std::move(staged))};
}

}  // namespace gpusim::sim
