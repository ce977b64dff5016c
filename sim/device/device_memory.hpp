// The global and constant memory of one run.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/address_space.hpp"
#include "sim/input/launch.hpp"

namespace gpusim::sim {

// Takes host memory, and computes its initial contents, only for the pages that are touched. Threads may share one.
class Buffer {
 public:
  Buffer(BufferPlan plan, bool huge_pages);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  const BufferPlan& plan() const { return plan_; }
  std::uint64_t address() const { return plan_.address; }
  std::uint64_t bytes() const { return bytes_; }
  bool holds(std::uint64_t first, std::uint64_t size) const {
    return first - address() < bytes_ && size <= bytes_ - (first - address());
  }

  // Makes the page around an offset valid in data().
  void touch(std::uint64_t offset) {
    if (!is_filled() && !filled_[offset / kPageBytes].load(std::memory_order_acquire)) fill(offset / kPageBytes);
  }
  bool is_filled() const { return unfilled_pages_.load(std::memory_order_acquire) == 0; }
  std::uint8_t* data() const { return data_; }
  // All of it, valid.
  std::span<std::uint8_t> whole();

  static constexpr std::uint64_t kPageBytes = 4096;

 private:
  void fill(std::uint64_t page);

  std::uint8_t* data_ = nullptr;
  std::uint64_t bytes_ = 0;
  std::atomic<std::uint64_t> unfilled_pages_ = 0;
  std::vector<std::atomic<bool>> filled_;
  BufferPlan plan_;
  std::mutex filling_;
};

class DeviceMemory {
 public:
  // `program` is allocated, so that its variables have addresses.
  DeviceMemory(const isa::Program& program, const Launch& launch, bool touches_little = false);

  // The buffer or global variable that holds this byte, if any.
  Buffer* find(std::uint64_t address) const {
    const std::uint64_t slot = (address - isa::kBufferBase) >> kBufferSlotBits;
    Buffer* buffer = slot < buffers_.size() ? buffers_[slot].get() : variable_before(address);
    return buffer != nullptr && buffer->holds(address, 1) ? buffer : nullptr;
  }
  // Throws an InputError that suggests a name.
  Buffer& named(std::string_view name) const;
  // The launch's buffers, in the order of its arguments.
  const std::vector<std::unique_ptr<Buffer>>& buffers() const { return buffers_; }
  // Adds a zeroed buffer after the others.
  Buffer& add_buffer(const std::string& name, std::uint64_t bytes);

  std::span<std::uint8_t> constants() { return constants_; }
  std::span<std::uint8_t> parameters() { return parameters_; }

  // Such as "4 bytes past the end of 'out' (128 bytes at 0x...)".
  std::string describe_nearest(std::uint64_t address) const;

  // Writes a buffer or a global variable as a .npy file. Throws InputError.
  void dump(std::string_view name, const std::filesystem::path& file) const;

 private:
  Buffer* variable_before(std::uint64_t address) const;
  std::vector<Buffer*> everything() const;

  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::vector<std::unique_ptr<Buffer>> variables_;  // by address
  std::vector<std::uint8_t> constants_;
  std::vector<std::uint8_t> parameters_;
};

}  // namespace gpusim::sim
