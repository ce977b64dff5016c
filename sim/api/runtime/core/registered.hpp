// Memory of the program's own that it has registered. Once a kernel may use it, it has a mirror on the GPU. The two
// share their whole pages where that is safe, and the rest is copied in before each launch and out after it.
#pragma once

#include <span>

#include "sim/api/runtime/core/memory.hpp"

namespace gpusim::runtime {

void register_host_memory(void* pointer, size_t bytes, unsigned flags);
void unregister_host_memory(void* pointer);
void reset_registrations();

Allocation registration_at(Address address);

// A mirror lies at the host's address where the driver allows. These two leave other addresses as they are.
Address expose_to_kernels(Address on_host);
Address host_address_of(Address on_device);
// Exposes what each aligned word of a kernel's argument points to.
void expose_pointers_in(std::span<std::byte> argument);

void copy_mirrors_in();
void copy_mirrors_out();

}  // namespace gpusim::runtime
