#include "sim/driver/capture_reach.hpp"

#include <fmt/format.h>

#include <cstring>
#include <vector>

#include "isa/support/error.hpp"

namespace gpusim::sim {
namespace {

// Programs keep tags in the bits above these.
constexpr int kAddressBits = 48;
// Buffers up to this size are searched at every byte, for packed structs, and larger ones at every word.
constexpr std::size_t kMostBytesSearchedFinely = 1 << 20;
// A pool that takes most of a GPU would be searched for minutes, and then be too large to save.
constexpr std::size_t kMostBytesSearched = std::size_t{32} << 30;

class PointerSearch {
 public:
  explicit PointerSearch(const Context& context) : context_(context), is_high_word_used_(1 << (kAddressBits - 32)) {
    for (const Buffer* buffer : context.memory().named_buffers()) {
      for (std::uint64_t high = buffer->address() >> 32; high <= (buffer->address() + buffer->bytes()) >> 32; ++high)
        is_high_word_used_.at(high) = 1;
    }
  }

  void add(const Buffer* buffer) {
    if (buffer != nullptr && reach_.buffers.emplace(buffer->address(), buffer).second) pending_.push_back(buffer);
  }

  void add_pointee(std::uint64_t address) {
    const Buffer* buffer = buffer_pointed_to(context_.memory(), address);
    if (buffer != nullptr) reach_.pointed_to.insert(buffer->address());
    add(buffer);
  }

  void search(std::span<const std::uint8_t> bytes) {
    if (bytes.size() > kMostBytesSearched) {
      throw InputError(fmt::format("cannot capture a launch that reaches an allocation of {} GiB; make it smaller",
                                   bytes.size() >> 30));
    }
    const std::size_t step = bytes.size() <= kMostBytesSearchedFinely ? 1 : sizeof(std::uint32_t);
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += step) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], sizeof word);
      const std::uint64_t address = word % (std::uint64_t{1} << kAddressBits);
      if (is_high_word_used_[address >> 32] != 0) add_pointee(address);
      if (word - isa::window_base(isa::Space::Constant) < isa::kConstantBytes) reach_.points_into_constant_bank = true;
    }
  }

  Reach finish() && {
    while (!pending_.empty()) {
      const Buffer& buffer = *pending_.back();
      pending_.pop_back();
      const Heap::Blocks whole{{buffer.address(), buffer.bytes()}};
      const std::optional<Heap>& heap = context_.heap_if_used();
      for (const auto& [address, bytes] : heap && heap->address() == buffer.address() ? heap->taken() : whole)
        search(context_.bytes_to_read(address, bytes));
    }
    return std::move(reach_);
  }

 private:
  const Context& context_;
  std::vector<std::uint8_t> is_high_word_used_;  // so that most words need no look-up
  std::vector<const Buffer*> pending_;
  Reach reach_;
};

}  // namespace

const Buffer* buffer_pointed_to(const DeviceMemory& memory, std::uint64_t address) {
  const Buffer* buffer = memory.find(address);
  return buffer != nullptr ? buffer : memory.find(address - 1);
}

Reach find_reach(const LaunchRecord& record) {
  const DeviceMemory& memory = record.memory.memory();
  PointerSearch search(record.memory);
  for (const std::uint64_t address : record.touched) search.add(memory.find(address));
  for (const PlacedVariable& variable : record.variables) search.add(memory.find(variable.address));
  for (const auto& [handle, texture] : memory.textures()) search.add_pointee(texture.texels);
  for (const std::vector<std::uint8_t>& argument : record.arguments) search.search(argument);
  return std::move(search).finish();
}

}  // namespace gpusim::sim
