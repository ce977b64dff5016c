#include "isa/front/amdgcn/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "isa/front/amdgcn/dead_flags.hpp"
#include "isa/front/amdgcn/translate.hpp"
#include "isa/ir/address_space.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa::amdgcn {
namespace {

constexpr MachineNames kMachineNames{"v", "scratch", kVcc, Bank::Accumulator};

// The metadata gives only the size of a parameter.
Function declare_kernel(const KernelMetadata& kernel) {
  Function function{.name = kernel.name, .is_kernel = true, .directives = kernel.directives};
  for (const KernelArgument& argument : kernel.arguments) {
    if (argument.kind.starts_with("hidden_")) continue;
    const Type type = find_type(fmt::format("b{}", 8 * argument.bytes)).value_or(Type::None);
    function.parameters.push_back({fmt::format("param_{}", function.parameters.size()), type, argument.offset,
                                   argument.bytes, argument.kind == "global_buffer"});
  }
  return function;
}

// A code object has no comments. There, a spill is an access that no vector register addresses, if the kernel spills.
void mark_scratch_spills(TranslatedKernel& code, const KernelMetadata& kernel) {
  const bool guesses = kernel.vector_spills != 0 && std::ranges::count(code.is_marked_spill, true) == 0;
  for (std::size_t at = 0; at < code.listing.size(); ++at) {
    ListedInstruction& one = code.listing[at];
    const auto vectors =
        std::ranges::count_if(one.imported.reads, [](const Operand& read) { return read.bank != Bank::Scalar; });
    const bool is_fixed = vectors + 1 == std::ssize(one.instruction.sources);
    one.imported.is_spill = one.instruction.space == Space::Local && (guesses ? is_fixed : code.is_marked_spill[at]);
  }
}

// Scalars that are kept in lanes of a vector register, and vectors that are kept in AGPRs.
void describe_register_spills(TranslatedKernel& code, const KernelMetadata& kernel, std::vector<SpilledValue>& spills) {
  const bool has_products = std::ranges::any_of(
      code.listing, [](const ListedInstruction& one) { return is_matrix_product(one.instruction.opcode); });
  const std::vector<int> depths = loop_depths(code.listing);
  std::map<std::string, std::uint32_t> by_name;
  for (const bool stores : {true, false}) {
    for (std::size_t at = 0; at < code.listing.size(); ++at) {
      Instruction& move = code.listing[at].instruction;
      const bool by_lane = move.opcode == (stores ? Opcode::WriteLane : Opcode::ReadLane) &&
                           kernel.scalar_spills != 0 && move.sources[1].is_immediate();
      if (!by_lane && (move.opcode != Opcode::Mov || (has_products && !code.is_marked_spill[at]))) continue;
      const Operand& place = stores ? move.results[0] : move.sources[0];
      if (!by_lane && (!place.is_register() || place.bank != Bank::Accumulator)) continue;
      const std::string name =
          by_lane ? fmt::format("v{}, lane {}", place.index, move.sources[1].bits) : fmt::format("a{}", place.index);
      if (stores && by_name.try_emplace(name, spills.size()).second) {
        spills.push_back({{.bank = by_lane ? Bank::Scalar : Bank::Vector, .location = move.location, .name = name},
                          by_lane ? SpillRoute::Lane : SpillRoute::Accumulator});
      }
      if (!by_name.contains(name)) continue;
      move.spills.push_back(by_name[name]);
      spills[by_name[name]].loop_depth = std::max(spills[by_name[name]].loop_depth, depths[at]);
    }
  }
}

void count_scratch(const Listing& listing, std::size_t spilled_words, ImportedKernel& kernel) {
  bool has_arrays = spilled_words == 0;
  for (const ListedInstruction& one : listing) {
    has_arrays |= one.instruction.space == Space::Local && !one.imported.is_spill;
    if (one.imported.is_spill)
      (one.instruction.opcode == Opcode::Store ? kernel.spill_store_bytes : kernel.spill_load_bytes) +=
          bytes_accessed(one.instruction);
  }
  if (has_arrays)
    kernel.array_bytes = kernel.stack_bytes - std::min<std::uint32_t>(kernel.stack_bytes, 4 * spilled_words);
}

}  // namespace

Program declare_kernels(const Assembly& assembly, std::span<const KernelMetadata> kernels) {
  Program program{.variables = assembly.variables, .files = {assembly.files[0]}};
  for (const KernelMetadata& kernel : kernels)
    program.functions.emplace_back(declare_kernel(kernel))
        .blocks.push_back({{make_instruction({Opcode::End}, {}, {})}});
  return program;
}

ImportedKernel import_kernel(const Assembly& assembly, const KernelMetadata& kernel) {
  if (std::ranges::count(kProcessors, assembly.processor) == 0) {
    throw InputError(fmt::format("{}: gpusim runs machine code for {}, not for {}", assembly.files[0],
                                 fmt::join(kProcessors, ", "), assembly.processor));
  }
  if (!assembly.kernels.contains(kernel.name))
    throw InputError(fmt::format("{}: {} has no .amdhsa_kernel", assembly.files[0], plain_name(kernel.name)));
  if (kernel.stack_bytes > kMaxStackBytes)
    throw InputError(fmt::format("{}: {} has more than {} bytes of scratch", assembly.files[0], plain_name(kernel.name),
                                 kMaxStackBytes));
  if (kernel.has_argument("hidden_printf_buffer"))
    throw InputError(
        fmt::format("{}: gpusim does not read the buffer that the printf of {} fills; build it without "
                    "-mprintf-kind=buffered",
                    assembly.files[0], plain_name(kernel.name)));
  TranslatedKernel code = translate_kernel(assembly, kernel);
  drop_dead_flags(code.listing);
  mark_scratch_spills(code, kernel);
  ImportedKernel imported{.registers = kernel.vectors,
                          .shared_bytes = kernel.shared_bytes,
                          .stack_bytes = kernel.stack_bytes,
                          .barriers = 1,
                          .peak = count_live_registers(code.listing, kMachineNames)};
  Function function = declare_kernel(kernel);
  function.location = code.listing.front().instruction.location;
  function.spills = describe_spills(code.listing, kMachineNames);
  count_scratch(code.listing, function.spills.size(), imported);
  describe_register_spills(code, kernel, function.spills);
  function.resources = {.frame_bytes = kernel.stack_bytes,
                        .stack_bytes = kernel.stack_bytes,
                        .shared_bytes = kernel.shared_bytes,
                        .recursive = kernel.has_dynamic_stack};
  add_blocks(std::move(code.listing), function);
  imported.program = {.functions = {std::move(function)},
                      .variables = assembly.variables,
                      .files = assembly.files,
                      .allocated = AllocationStamp(),
                      .is_placed = true,
                      .imported = layout_of(kernel, code.needs)};
  return imported;
}

}  // namespace gpusim::isa::amdgcn
