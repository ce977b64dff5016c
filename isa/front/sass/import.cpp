#include "isa/front/sass/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>

#include "isa/front/sass/attributes.hpp"
#include "isa/front/sass/counters.hpp"
#include "isa/front/sass/group_waits.hpp"
#include "isa/front/sass/translate.hpp"
#include "isa/front/sass/warpgroups.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::isa::sass {
namespace {

constexpr Operand kStackPointer(OperandKind::Register, Width::Word, 1);
constexpr MachineNames kNames{"R", "R1", kFirstUniformPredicate};

Function declare_kernel(const std::string& name, const Attributes& attributes) {
  return {.name = name, .is_kernel = true, .parameters = attributes.parameters, .directives = attributes.directives};
}

std::uint32_t static_shared_of(const Disassembly& module, const std::string& kernel) {
  constexpr std::uint64_t kMostShared = 1 << 30;
  const Section* shared = module.find_section(".nv.shared." + kernel);
  const std::uint64_t bytes = shared == nullptr ? 0 : std::min(shared->size, kMostShared);
  return bytes - (module.sm >= 90 ? std::min<std::uint64_t>(bytes, kReservedShared) : 0);
}

bool is_fixed_in_frame(const ListedInstruction& one) {
  return one.instruction.space == Space::Local && one.instruction.sources[0] == kStackPointer;
}

bool takes_frame_address(const ListedInstruction& one) {
  return std::ranges::count(one.imported.reads, kStackPointer) != 0 && !is_fixed_in_frame(one) &&
         std::ranges::count(one.imported.writes, kStackPointer) == 0;
}

// Old compilers do not mark spills. Then accesses at fixed offsets are spills if nothing has the frame's address.
void mark_unmarked_spills(Listing& listing) {
  const auto is_marked = [](const ListedInstruction& one) { return one.imported.is_spill; };
  if (std::ranges::any_of(listing, is_marked) || std::ranges::any_of(listing, takes_frame_address)) return;
  for (ListedInstruction& one : listing) one.imported.is_spill = is_fixed_in_frame(one);
}

bool uses_local_arrays(const ListedInstruction& one) {
  return takes_frame_address(one) || (one.instruction.space == Space::Local && !one.imported.is_spill);
}

void count_resources(const Listing& listing, ImportedKernel& kernel, Resources& resources) {
  for (const ListedInstruction& one : listing) {
    for (const Operand& written : one.imported.writes) {
      if (written.bank == Bank::Vector || written.index >= kFirstUniformPredicate) continue;
      resources.count(written.bank) = std::max(resources.count(written.bank), written.index + 1);
    }
    if (!one.imported.is_spill) continue;
    (one.instruction.opcode == Opcode::Store ? kernel.spill_store_bytes : kernel.spill_load_bytes) +=
        bytes_accessed(one.instruction);
  }
}

// The kernel sets the stack pointer, and then makes its frame. Any further write is a callee's.
bool has_frames_of_callees(const Listing& listing, const Attributes& attributes) {
  const auto writes = std::ranges::count_if(listing, [](const ListedInstruction& one) {
    return std::ranges::count(one.imported.writes, kStackPointer) != 0;
  });
  return writes > (attributes.frame_bytes == 0 ? 1 : 2);
}

}  // namespace

Program declare_kernels(const Disassembly& module, const SymbolBases& bases) {
  Program program{.variables = Layout(module, bases).variables(), .files = {module.files[0]}};
  for (const auto& [name, symbol] : module.symbols) {
    if (!symbol.is_kernel || !symbol.section) continue;
    Function& kernel = program.functions.emplace_back(declare_kernel(name, attributes_of(module, name)));
    kernel.blocks.push_back({{make_instruction({Opcode::End}, {}, {})}});
  }
  return program;
}

ImportedKernel import_kernel(const Disassembly& module, const std::string& name, const SymbolBases& bases) {
  constexpr std::uint32_t kStackAlignment = 16;
  if (module.sm < kOldestTarget || module.sm > kNewestTarget) {
    throw InputError(fmt::format("{}: gpusim runs machine code for sm_{} to sm_{}, not for sm_{}", module.files[0],
                                 kOldestTarget, kNewestTarget, module.sm));
  }
  const Layout layout(module, bases);
  const Attributes attributes = attributes_of(module, name);
  ImportedKernel kernel{.registers = attributes.registers,
                        .shared_bytes = static_shared_of(module, name),
                        .stack_bytes = attributes.stack_bytes,
                        .barriers = attributes.barriers};
  const std::uint32_t stack_bytes = round_up(attributes.stack_bytes, kStackAlignment);
  // The top is far up, so that a stack of unknown size has room to grow.
  const KernelMemory memory{kernel.shared_bytes, kMaxStackBytes};
  ConstantBanks banks(layout, name, attributes, memory);
  Listing listing = translate_kernel(layout, name, banks);
  mark_unmarked_spills(listing);
  find_unwaited_reads(listing);
  extend_counters(listing);
  find_empty_products(listing);
  add_group_waits(listing);
  kernel.peak = count_live_registers(listing, kNames);

  Function function = declare_kernel(name, attributes);
  function.location = listing.front().instruction.location;
  function.roles = name_roles(listing);
  function.spills = describe_spills(listing, kNames);
  if (std::ranges::any_of(listing, uses_local_arrays))
    kernel.array_bytes = kernel.stack_bytes - std::min<std::uint32_t>(kernel.stack_bytes, 4 * function.spills.size());
  Resources& resources = function.resources;
  resources.count(Bank::Vector) = attributes.registers;
  resources.frame_bytes = resources.stack_bytes = stack_bytes;
  resources.recursive = has_frames_of_callees(listing, attributes) && attributes.stack_bytes == attributes.frame_bytes;
  resources.shared_bytes = kernel.shared_bytes + (banks.uses_reserved_shared() ? kReservedShared : 0);
  count_resources(listing, kernel, resources);
  add_blocks(std::move(listing), function);
  kernel.program = {
      .functions = {std::move(function)},
      .variables = banks.variables(),
      .files = module.files,
      .allocated = AllocationStamp(),
      .is_placed = true,
      .imported = {{module.sm >= 90 && !banks.uses_reserved_shared() ? kReservedShared : 0, memory.stack_top}}};
  return kernel;
}

}  // namespace gpusim::isa::sass
