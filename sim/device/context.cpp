#include "sim/device/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/support/error.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::sim {
namespace {

std::uint64_t constant_bank_of(ModuleId module) {
  return kConstantBankBase + static_cast<std::uint64_t>(module) * isa::kImportedConstantBytes;
}

// `Memory` is DeviceMemory, const or not.
template <class Memory>
auto& buffer_around(Memory& memory, std::uint64_t address, std::uint64_t bytes) {
  auto* buffer = memory.find(address);
  if (buffer == nullptr || !buffer->holds(address, bytes)) {
    throw InputError(
        fmt::format("cannot copy {} bytes at {:#x}, {}", bytes, address, memory.describe_nearest(address)));
  }
  return *buffer;
}

// Zeros follow the bytes.
Generator starting_with(std::vector<std::uint8_t> initial) {
  if (initial.empty()) return {};
  return [initial = std::move(initial)](std::uint64_t offset, std::span<std::uint8_t> bytes) {
    if (offset < initial.size())
      std::copy_n(&initial[offset], std::min<std::uint64_t>(bytes.size(), initial.size() - offset), bytes.begin());
  };
}

std::vector<std::uint8_t> initial_constants(const isa::Program& program) {
  std::vector<std::uint8_t> constants;
  for (const isa::Variable& variable : program.variables) {
    if (variable.space != isa::Space::Constant || variable.is_extern) continue;
    if (variable.address + variable.bytes > (program.imported ? isa::kImportedConstantBytes : isa::kConstantBytes)) {
      throw error_at(program, variable.location,
                     fmt::format("'{}' does not fit in the {} bytes of constant memory", plain_name(variable.name),
                                 isa::kConstantBytes));
    }
    constants.resize(std::max<std::size_t>(constants.size(), variable.address + variable.bytes));
    std::copy_n(variable.initial.begin(), std::min<std::uint64_t>(variable.initial.size(), variable.bytes),
                constants.data() + variable.address);
  }
  return constants;
}

}  // namespace

std::uint64_t Context::allocate(BufferInfo info, Generator generator) {
  return memory_.allocate(BufferKind::Allocation, std::move(info), std::move(generator)).address();
}

void Context::allocate_at(std::uint64_t address, BufferInfo info, Generator generator) {
  memory_.allocate_at(BufferKind::Allocation, std::move(info), address, std::move(generator));
}

void Context::free(std::uint64_t address) {
  if (!memory_.free(address))
    throw InputError(fmt::format("cannot free {:#x}: no allocation starts there, or it is free already", address));
}

std::span<const std::uint8_t> Context::bytes_to_read(std::uint64_t address, std::uint64_t bytes) const {
  if (bytes == 0) return {};
  const Buffer& buffer = buffer_around(memory_, address, bytes);
  return buffer.pages_to_read().range(address - buffer.address(), bytes);
}

std::span<std::uint8_t> Context::bytes_to_write(std::uint64_t address, std::uint64_t bytes) {
  if (bytes == 0) return {};
  Buffer& buffer = buffer_around(memory_, address, bytes);
  return buffer.pages_to_write().range(address - buffer.address(), bytes);
}

void Context::copy_to_device(std::uint64_t to, std::span<const std::uint8_t> from) {
  if (!from.empty()) std::memmove(bytes_to_write(to, from.size()).data(), from.data(), from.size());
}

void Context::copy_to_host(std::span<std::uint8_t> to, std::uint64_t from) const {
  std::ranges::copy(bytes_to_read(from, to.size()), to.begin());
}

void Context::copy_on_device(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
  copy_to_device(to, bytes_to_read(from, bytes));
}

ModuleId Context::load(const isa::Program& program) {
  std::vector<std::uint8_t> constants = initial_constants(program);
  const auto is_new = [&](const isa::Variable& variable) {
    if (variable.space != isa::Space::Global || variable.is_extern) return false;
    const Buffer* there = memory_.find(variable.address);
    return there == nullptr || there->address() != variable.address || there->info().name != variable.name;
  };
  for (const isa::Variable& variable : program.variables) {
    if (is_new(variable) && variable.bytes != 0 && !memory_.is_free(variable.address, variable.bytes)) {
      throw error_at(program, variable.location,
                     fmt::format("'{}' has the address {:#x}, which belongs to a module that was loaded before",
                                 plain_name(variable.name), variable.address));
    }
  }

  const auto module = static_cast<ModuleId>(constant_bytes_.size());
  constant_bytes_.push_back(constants.size());
  memory_.place(BufferKind::ConstantBank, {.name = "constant memory", .count = constant_bytes_.back()},
                constant_bank_of(module), starting_with(std::move(constants)));
  for (const isa::Variable& variable : program.variables) {
    if (!is_new(variable)) continue;
    memory_.place(BufferKind::Variable, {.name = variable.name, .count = variable.bytes}, variable.address,
                  starting_with(variable.initial));
  }
  return module;
}

std::uint64_t Context::address_of(ModuleId module, const isa::Variable& variable) {
  return variable.address + (variable.space == isa::Space::Constant ? constant_bank_of(module) : 0);
}

std::span<const std::uint8_t> Context::constants(ModuleId module) const {
  return bytes_to_read(constant_bank_of(module), constant_bytes_.at(static_cast<std::size_t>(module)));
}

Heap& Context::heap(std::uint64_t more_bytes) {
  const std::uint64_t bytes = heap_bytes_ + more_bytes;
  if (!heap_) heap_.emplace(memory_.allocate(BufferKind::Heap, {.name = "the heap", .count = bytes}).address(), bytes);
  return *heap_;
}

void Context::drop_heap() {
  if (heap_) memory_.erase(*memory_.find(heap_->address()));
  heap_.reset();
}

void Context::restore_heap(std::uint64_t address, Heap::Blocks taken) {
  heap_.emplace(address, buffer_around(memory_, address, 1).bytes(), std::move(taken));
}

}  // namespace gpusim::sim
