// One range of global memory, which snapshots share until one of them writes it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "isa/ir/texture_shape.hpp"
#include "isa/ir/types.hpp"
#include "sim/device/pages.hpp"

namespace gpusim::sim {

struct BufferInfo {
  std::string name;  // for messages and dumps
  isa::Type type = isa::Type::U8;
  std::uint64_t count = 0;
  std::optional<isa::TextureShape> texture;  // a texture's handle is its address

  std::uint64_t bytes() const { return count * isa::bytes_of(type); }
};

enum class BufferKind : std::uint8_t { Allocation, Heap, Variable, ConstantBank, Runtime };

// What becomes of a kernel's writes to a buffer that borrows the host's memory.
enum class HostWrites : std::uint8_t { Private, Returned, Refused };

// The threads of one launch may share a buffer. It must not be copied while a launch writes it.
class Buffer {
 public:
  Buffer(BufferKind kind, BufferInfo info, std::uint64_t address, Generator generator = {});
  // Takes no host memory until either of the two is written.
  Buffer(const Buffer& other);
  Buffer& operator=(const Buffer&) = delete;

  BufferKind kind() const { return kind_; }
  const BufferInfo& info() const { return info_; }
  std::uint64_t address() const { return address_; }
  std::uint64_t bytes() const { return bytes_; }
  bool holds(std::uint64_t first, std::uint64_t size) const {
    return first - address_ < bytes_ && size <= bytes_ - (first - address_);
  }
  // For messages and dumps; nothing changes unless the type's size divides the buffer's.
  void view_as(isa::Type type);

  // Both stay valid until the buffer is next copied.
  Pages& pages_to_read() const { return *readable_.load(std::memory_order_acquire); }
  Pages& pages_to_write() {
    Pages* own = writable_.load(std::memory_order_acquire);
    return own != nullptr ? *own : unshare();
  }

  // Since it was last copied.
  bool is_written() const { return writable_ != nullptr; }

  void use_huge_pages();

  // Moves the contents to the file's bytes at the buffer's address, which are zero. From then on it is written in
  // place, so a copy sees those writes until it is detached.
  void share_with_host(int file, bool keeps_contents);
  bool is_shared_with_host() const { return is_shared_with_host_; }
  // Gives a copy pages of its own, all filled.
  void detach();

  // Reads the host's memory from now on. Writes go to copies of its pages, as a snapshot's do.
  void borrow(std::uint8_t* host);
  // Under Refused, a write throws InputError.
  void set_host_writes(HostWrites writes) { host_writes_ = writes; }
  // These two act only under Returned. The first spares the copies, but changes what snapshots read.
  void write_host_in_place();
  void write_back_to_host() const;
  bool returns_writes() const { return host_writes_ == HostWrites::Returned; }

 private:
  Pages& unshare();
  void replace_pages(std::shared_ptr<Pages> pages, bool keeps_contents);

  std::uint64_t address_;
  std::uint64_t bytes_;
  std::atomic<Pages*> readable_;
  mutable std::atomic<Pages*> writable_ = nullptr;  // null while a copy may share the pages
  std::shared_ptr<Pages> pages_;
  std::shared_ptr<Pages> replaced_;  // another thread of the launch may be in the middle of reading them
  std::shared_ptr<Pages> borrowed_;  // held so that they always count as shared
  HostWrites host_writes_ = HostWrites::Private;
  BufferKind kind_;
  BufferInfo info_;
  bool uses_huge_pages_ = false;
  bool is_shared_with_host_ = false;
  std::mutex unsharing_;
};

}  // namespace gpusim::sim
