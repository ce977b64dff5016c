#include "sim/driver/program_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "isa/support/numbers.hpp"
#include "isa/support/rounding.hpp"
#include "sim/driver/refusal.hpp"

namespace gpusim::sim {
namespace {

using protocol::Status;

std::uint64_t host_page_bytes() { return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

ProgramMemory::ProgramMemory(const Arch& arch)
    : capacity_(arch.dram.bytes),
      shared_file_(memfd_create("gpusim", MFD_CLOEXEC), "make memory to share with the program"),
      recent_lines_(arch) {}

std::uint64_t ProgramMemory::allocate(const protocol::Allocate& request) {
  const std::uint64_t charge = request.counts_as_used ? request.bytes : 0;
  if (request.bytes == 0) throw Refusal(Status::InvalidValue);
  if (charge > capacity_ - used_) throw Refusal(Status::OutOfMemory);
  DeviceMemory& memory = context_.memory();
  Buffer* buffer = nullptr;
  try {
    const BufferInfo info{.count = request.bytes};
    buffer = request.wanted_address != 0 ? &memory.allocate_at(BufferKind::Allocation, info, request.wanted_address)
                                         : &memory.allocate(BufferKind::Allocation, info, {},
                                                            request.is_shared_with_host ? host_page_bytes() : 1);
  } catch (const InputError& error) {
    if (request.wanted_address != 0) throw Refusal(Status::InvalidValue);
    throw Refusal(Status::OutOfMemory, request.bytes <= capacity_ ? error.what() : "");
  }
  used_ += charged_[buffer->address()] = charge;
  request.is_shared_with_host ? share(*buffer, false) : buffer->use_huge_pages();
  return buffer->address();
}

void ProgramMemory::share(Buffer& buffer, bool keeps_contents) {
  shared_file_bytes_ = std::max(shared_file_bytes_, round_up(buffer.address() + buffer.bytes(), host_page_bytes()));
  if (ftruncate(shared_file(), static_cast<off_t>(shared_file_bytes_)) != 0)
    throw Refusal(Status::OutOfMemory, "pinned and managed memory need a sparse file; lift the limit of `ulimit -f`");
  buffer.share_with_host(shared_file(), keeps_contents);
}

void ProgramMemory::share_variable(std::uint64_t address) {
  Buffer* buffer = context_.memory().find(address);
  if (buffer == nullptr || buffer->kind() != BufferKind::Variable) throw Refusal(Status::InvalidValue);
  if (!buffer->is_shared_with_host()) share(*buffer, true);
}

void ProgramMemory::free(std::uint64_t address) {
  const auto charge = charged_.extract(address);
  if (charge.empty()) throw Refusal(Status::InvalidValue);
  used_ -= charge.mapped();
  if (const Buffer& buffer = *context_.memory().find(address); buffer.is_shared_with_host()) {
    // Registered memory may have a neighbour in its last page.
    const std::uint64_t end = address + buffer.bytes(), page_end = round_up(end, host_page_bytes());
    fallocate(shared_file(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(address),
              static_cast<off_t>((context_.memory().is_free(end, page_end - end) ? page_end : end) - address));
  }
  context_.free(address);
}

protocol::MemoryInfo ProgramMemory::query(std::uint64_t address) const {
  const Buffer* buffer = context_.memory().find(address);
  return {buffer == nullptr ? protocol::Range() : protocol::Range{buffer->address(), buffer->bytes()},
          capacity_ - used_};
}

void ProgramMemory::reset() {
  while (!charged_.empty()) free(charged_.begin()->first);
  DeviceMemory& memory = context_.memory();
  while (!memory.textures().empty()) memory.remove_texture(memory.textures().begin()->first);
  context_.drop_heap();
  context_.set_heap_bytes(Heap::kDefaultBytes);
}

void ProgramMemory::require_rows(protocol::Rows rows, protocol::Extent extent) const {
  if (extent.rows == 0 || extent.row_bytes == 0) return;
  const Buffer* buffer = context_.memory().find(rows.address);
  const bool is_sane = std::max({extent.rows, extent.row_bytes, extent.rows > 1 ? rows.pitch : 0}) <= kMaxBufferBytes;
  const WideInt bytes = is_sane ? WideInt{extent.rows - 1} * rows.pitch + extent.row_bytes : 0;
  if (buffer == nullptr || !is_sane || bytes > buffer->bytes() || !buffer->holds(rows.address, bytes))
    throw Refusal(Status::InvalidValue);
}

template <class Action>
void ProgramMemory::write_rows(protocol::Rows rows, protocol::Extent extent, const Action& action) {
  require_rows(rows, extent);
  for (std::uint64_t row = 0; row < extent.rows && extent.row_bytes != 0; ++row) {
    action(row, context_.bytes_to_write(rows.address + row * rows.pitch, extent.row_bytes));
    recent_lines_.add(rows.address + row * rows.pitch, extent.row_bytes);
  }
}

void ProgramMemory::write(const protocol::Write& request, std::string_view packed) {
  if (WideInt{request.extent.rows} * request.extent.row_bytes != packed.size()) throw Refusal(Status::InvalidValue);
  write_rows(request.to, request.extent, [&](std::uint64_t row, std::span<std::uint8_t> bytes) {
    std::memcpy(bytes.data(), &packed[row * bytes.size()], bytes.size());
  });
}

std::string ProgramMemory::read(const protocol::Read& request) {
  require_rows(request.from, request.extent);
  std::string packed;
  for (std::uint64_t row = 0; row < request.extent.rows && request.extent.row_bytes != 0; ++row) {
    const auto bytes =
        context_.bytes_to_read(request.from.address + row * request.from.pitch, request.extent.row_bytes);
    packed.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  return packed;
}

void ProgramMemory::copy(const protocol::Copy& request) {
  require_rows(request.from, request.extent);
  write_rows(request.to, request.extent, [&](std::uint64_t row, std::span<std::uint8_t> bytes) {
    const auto from = context_.bytes_to_read(request.from.address + row * request.from.pitch, bytes.size());
    std::memmove(bytes.data(), from.data(), bytes.size());
  });
}

void ProgramMemory::fill(const protocol::Fill& request) {
  const std::size_t size = request.element_bytes;
  if (!std::has_single_bit(size) || size > sizeof request.value || request.extent.row_bytes % size != 0)
    throw Refusal(Status::InvalidValue);
  write_rows(request.to, request.extent, [&](std::uint64_t, std::span<std::uint8_t> bytes) {
    std::memcpy(bytes.data(), &request.value, size);
    for (std::size_t done = size; done < bytes.size(); done *= 2)
      std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  });
}

void ProgramMemory::set_heap(std::uint64_t bytes) {
  // Machine code has a heap as soon as any kernel of its module calls malloc.
  const std::optional<Heap>& heap = context_.heap_if_used();
  if (heap && heap->was_asked()) throw Refusal(Status::InvalidValue);
  if (bytes > std::min(capacity_ - used_, kMaxBufferBytes)) throw Refusal(Status::OutOfMemory);
  context_.drop_heap();
  context_.set_heap_bytes(std::max(bytes, Pages::kPageBytes));
}

std::uint64_t ProgramMemory::add_texture(const protocol::AddTexture& request) {
  Texture texture{request.texels.address, request.texels.pitch, request.channel, request.shape};
  const isa::Dim3 size = texture.shape.size;
  const std::uint64_t row_bytes = std::uint64_t{size.x} * texture.texel_bytes();
  if (size.count() == 0) throw Refusal(Status::InvalidValue);
  texture.pitch = std::max(texture.pitch, row_bytes);
  require_rows({texture.texels, texture.pitch}, {row_bytes, std::uint64_t{size.y} * size.z});
  context_.memory().add_texture(++last_texture_, texture);
  return last_texture_;
}

void detach_from_host(const Context& live, Context& snapshot) {
  for (const Buffer* buffer : live.memory().named_buffers()) {
    if (Buffer* copy = buffer->is_shared_with_host() ? snapshot.memory().find(buffer->address()) : nullptr)
      copy->detach();
  }
}

}  // namespace gpusim::sim
