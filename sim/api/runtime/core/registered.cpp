#include "sim/api/runtime/core/registered.hpp"

#include <pthread.h>

#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/host_process.hpp"
#include "sim/api/runtime/core/streams.hpp"
#include "sim/api/runtime/core/transfer.hpp"

namespace gpusim::runtime {
namespace {

constexpr unsigned kRegisterMapped = 2, kRegisterIo = 4, kRegisterFlags = 15;

// Fewer bytes are copied in about the time of a launch.
constexpr size_t kLeastSharedBytes = 64 << 10;

struct CopiedPart {
  size_t offset = 0;
  std::vector<std::byte> mirrored;  // what the mirror holds
};

struct Registration {
  Allocation host;
  Address mirror = 0, mirror_allocation = 0;
  protocol::Range shared_pages;
  std::vector<CopiedPart> copied;  // the rest
};

using Registrations = std::map<Address, Registration>;
Registrations& registrations() { return process_wide<Registrations>(); }

// The last that starts at or before the address.
Registration* registration_before(Address address) {
  const auto after = registrations().upper_bound(address);
  return after == registrations().begin() ? nullptr : &std::prev(after)->second;
}

void unshare_registrations() {
  for (auto& [first, registration] : registrations()) {
    if (registration.shared_pages.bytes != 0) unshare_pages(std::exchange(registration.shared_pages, {}));
  }
}

void allocate_mirror(Registration& registration, bool is_shared) {
  const Allocation& host = registration.host;
  protocol::Allocate request{host.bytes, host.address, is_shared, false};
  if (try_asking(request, registration.mirror_allocation) == protocol::Status::Ok) {
    registration.mirror = host.address;
    return;
  }
  const size_t misalignment = host.address % (is_shared ? page_bytes() : kPitchAlignment);
  request.bytes += misalignment;
  request.wanted_address = 0;
  registration.mirror_allocation = ask(request);
  registration.mirror = registration.mirror_allocation + misalignment;
}

void add_mirror(Registration& registration) {
  const Allocation& host = registration.host;
  const size_t head = -host.address % page_bytes(), tail = (host.address + host.bytes) % page_bytes();
  const protocol::Range pages{host.address + head, host.bytes - head - tail};
  const bool can_share = host.bytes >= head + kLeastSharedBytes + tail && can_share_pages(pages);
  allocate_mirror(registration, can_share);
  if (!can_share) return registration.copied.push_back({0, std::vector<std::byte>(host.bytes)});

  // A forked child must not write to its parent's memory.
  [[maybe_unused]] static const int kOnce = pthread_atfork(nullptr, nullptr, unshare_registrations);
  share_pages(pages, registration.mirror + head);
  registration.shared_pages = pages;
  if (head != 0) registration.copied.push_back({0, std::vector<std::byte>(head)});
  if (tail != 0) registration.copied.push_back({host.bytes - tail, std::vector<std::byte>(tail)});
}

void copy_part_in(Address on_host, Address on_device, std::vector<std::byte>& mirrored) {
  // A program may free registered memory without unregistering it.
  if (!is_mapped_on_host(on_host, mirrored.size())) return;
  if (std::memcmp(mirrored.data(), pointer_to(on_host), mirrored.size()) == 0) return;
  std::memcpy(mirrored.data(), pointer_to(on_host), mirrored.size());
  write_rows({on_device}, {address_of(mirrored.data())}, {mirrored.size()});
}

void copy_part_out(Address on_host, Address on_device, std::vector<std::byte>& mirrored) {
  std::vector<std::byte> now(mirrored.size());
  read_rows({address_of(now.data())}, {on_device}, {now.size()});
  if (std::memcmp(now.data(), mirrored.data(), now.size()) == 0) return;
  // Only what the kernel changed, since another host thread may have written the rest.
  for (size_t i = 0; i < now.size(); ++i) {
    if (now[i] != mirrored[i]) *pointer_to(on_host + i) = now[i];
  }
  mirrored = std::move(now);
}

}  // namespace

void register_host_memory(void* pointer, size_t bytes, unsigned flags) {
  forbid_during_capture();
  const Address first = address_of(pointer);
  require(bytes != 0 && (flags & ~kRegisterFlags) == 0 && is_mapped_on_host(first, bytes));
  if ((flags & kRegisterIo) != 0) refuse("the memory of another device");
  const Registration* last = registration_before(first + bytes - 1);
  require(last == nullptr || last->host.address + last->host.bytes <= first, Error::AlreadyRegistered);
  require(allocation_at(first).kind == MemoryKind::Pageable);

  registrations()[first].host = {first, bytes, MemoryKind::Registered, flags};
  if ((flags & kRegisterMapped) != 0) expose_to_kernels(first);
}

void unregister_host_memory(void* pointer) {
  forbid_during_capture();
  const Allocation host = allocation_at(address_of(pointer));
  require(pointer != nullptr);
  require(host.kind != MemoryKind::Pageable, Error::NotRegistered);
  require(host.kind == MemoryKind::Registered && host.address == address_of(pointer));
  wait_for_all_streams();
  const auto entry = registrations().extract(host.address);
  if (entry.mapped().shared_pages.bytes != 0) unshare_pages(entry.mapped().shared_pages);
  if (entry.mapped().mirror != 0) ask(protocol::Free{entry.mapped().mirror_allocation});
}

void reset_registrations() {
  unshare_registrations();
  registrations().clear();
}

Allocation registration_at(Address address) {
  const Registration* last = registration_before(address);
  return last != nullptr && last->host.holds(address, 1) ? last->host : Allocation{};
}

Address expose_to_kernels(Address on_host) {
  Registration* last = registration_before(on_host);
  // A pointer to its end counts too.
  if (last == nullptr || !last->host.holds(on_host, 0)) return on_host;
  if (last->mirror == 0) add_mirror(*last);
  return last->mirror + (on_host - last->host.address);
}

Address host_address_of(Address on_device) {
  for (const auto& [first, registration] : registrations()) {
    const Address offset = on_device - registration.mirror;
    if (registration.mirror != 0 && offset < registration.host.bytes) return first + offset;
  }
  return on_device;
}

void expose_pointers_in(std::span<std::byte> argument) {
  if (registrations().empty() || argument.size() % sizeof(Address) != 0) return;
  for (size_t offset = 0; offset < argument.size(); offset += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, &argument[offset], sizeof word);
    word = expose_to_kernels(word);
    std::memcpy(&argument[offset], &word, sizeof word);
  }
}

void copy_mirrors_in() {
  for (auto& [first, registration] : registrations()) {
    for (CopiedPart& part : registration.copied)
      copy_part_in(first + part.offset, registration.mirror + part.offset, part.mirrored);
  }
}

void copy_mirrors_out() {
  for (auto& [first, registration] : registrations()) {
    for (CopiedPart& part : registration.copied)
      copy_part_out(first + part.offset, registration.mirror + part.offset, part.mirrored);
  }
}

}  // namespace gpusim::runtime
