#include "sim/api/runtime/core/registered.hpp"

#include <cstring>
#include <map>
#include <vector>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/streams.hpp"
#include "sim/api/runtime/core/transfer.hpp"

namespace gpusim::runtime {
namespace {

constexpr unsigned kRegisterMapped = 2, kRegisterIo = 4, kRegisterFlags = 15;

struct Registration {
  Allocation host;
  Address mirror = 0, mirror_allocation = 0;
  std::vector<std::byte> mirrored;  // what the mirror holds
};

using Registrations = std::map<Address, Registration>;
Registrations& registrations() { return process_wide<Registrations>(); }

// The last that starts at or before the address.
Registration* registration_before(Address address) {
  const auto after = registrations().upper_bound(address);
  return after == registrations().begin() ? nullptr : &std::prev(after)->second;
}

void add_mirror(Registration& registration) {
  const Allocation& host = registration.host;
  registration.mirrored.resize(host.bytes);
  const protocol::Allocate in_place{.bytes = host.bytes, .wanted_address = host.address, .counts_as_used = false};
  if (try_asking(in_place, registration.mirror_allocation) == protocol::Status::Ok) {
    registration.mirror = host.address;
    return;
  }
  const size_t misalignment = host.address % kPitchAlignment;
  registration.mirror_allocation = ask(protocol::Allocate{.bytes = misalignment + host.bytes, .counts_as_used = false});
  registration.mirror = registration.mirror_allocation + misalignment;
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
  if (entry.mapped().mirror != 0) ask(protocol::Free{entry.mapped().mirror_allocation});
}

void reset_registrations() { registrations().clear(); }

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
    std::vector<std::byte>& mirrored = registration.mirrored;
    // A program may free registered memory without unregistering it.
    if (registration.mirror == 0 || !is_mapped_on_host(first, mirrored.size())) continue;
    if (std::memcmp(mirrored.data(), pointer_to(first), mirrored.size()) == 0) continue;
    std::memcpy(mirrored.data(), pointer_to(first), mirrored.size());
    write_rows({registration.mirror}, {address_of(mirrored.data())}, {mirrored.size()});
  }
}

void copy_mirrors_out() {
  for (auto& [first, registration] : registrations()) {
    if (registration.mirror == 0) continue;
    std::vector<std::byte> now(registration.host.bytes);
    read_rows({address_of(now.data())}, {registration.mirror}, {now.size()});
    if (std::memcmp(now.data(), registration.mirrored.data(), now.size()) == 0) continue;
    // Only what the kernel changed, since another host thread may have written the rest.
    for (size_t i = 0; i < now.size(); ++i) {
      if (now[i] != registration.mirrored[i]) *pointer_to(first + i) = now[i];
    }
    registration.mirrored = std::move(now);
  }
}

}  // namespace gpusim::runtime
