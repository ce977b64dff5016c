// What outlives a launch: device memory, the variables of the modules that are loaded, and the heap.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "isa/ir/address_space.hpp"
#include "isa/ir/program.hpp"
#include "sim/device/device_memory.hpp"
#include "sim/device/heap.hpp"
#include "sim/device/launch.hpp"

namespace gpusim::sim {

// For one thread at a time, except that several may take snapshots and read. Mistakes throw InputError.
class Context {
 public:
  Context() = default;
  Context(Context&&) = default;
  Context& operator=(Context&&) = default;

  // The same addresses and contents; from now on neither sees what the other does. A buffer's host memory is shared
  // until one of them writes it, and then only the pages that the writer touches are copied.
  Context snapshot() const { return {*this}; }

  // The buffer is zero unless a generator is given. Returns its address.
  std::uint64_t allocate(BufferInfo info, Generator generator = {});
  void allocate_at(std::uint64_t address, BufferInfo info, Generator generator = {});
  void free(std::uint64_t address);

  // Each range lies within one buffer or variable.
  void copy_to_device(std::uint64_t to, std::span<const std::uint8_t> from);
  void copy_to_host(std::span<std::uint8_t> to, std::uint64_t from) const;
  void copy_on_device(std::uint64_t to, std::uint64_t from, std::uint64_t bytes);
  // The bytes in place, valid until the next snapshot or launch.
  std::span<const std::uint8_t> bytes_to_read(std::uint64_t address, std::uint64_t bytes) const;
  std::span<std::uint8_t> bytes_to_write(std::uint64_t address, std::uint64_t bytes);

  // Creates the variables of a program whose symbols have their addresses, as an allocated one's do. A global variable
  // that is there already, under that name, is shared.
  ModuleId load(const isa::Program& program);
  // Where the host finds one of a module's global or constant variables.
  static std::uint64_t address_of(ModuleId module, const isa::Variable& variable);
  std::span<const std::uint8_t> constants(ModuleId module) const;

  DeviceMemory& memory() { return memory_; }
  const DeviceMemory& memory() const { return memory_; }
  // Its memory is allocated by the first call, with `more_bytes` on top of those that are set.
  Heap& heap(std::uint64_t more_bytes = 0);
  const std::optional<Heap>& heap_if_used() const { return heap_; }
  std::uint64_t heap_bytes() const { return heap_bytes_; }
  void set_heap_bytes(std::uint64_t bytes) { heap_bytes_ = bytes; }
  void drop_heap();
  // The heap is the buffer at that address, with these blocks in use.
  void restore_heap(std::uint64_t address, Heap::Blocks taken);

 private:
  Context(const Context&) = default;

  DeviceMemory memory_;
  std::vector<std::uint64_t> constant_bytes_;  // by module
  std::optional<Heap> heap_;
  std::uint64_t heap_bytes_ = Heap::kDefaultBytes;
};

}  // namespace gpusim::sim
