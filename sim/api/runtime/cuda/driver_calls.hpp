// The part of CUDA's driver API that programs mix with the runtime's. Its one context is always current.
#pragma once

#include "sim/api/runtime/core/error.hpp"
#include "sim/api/runtime/cuda/abi.hpp"

namespace gpusim::runtime::cuda {

struct Context;
enum class LookupResult : int { Found, NotFound };

extern "C" Error cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags,
                                     LookupResult* result);

// The function of libcuda.so.1 that a name stands for in a version of CUDA, or null.
void* find_driver_function(const char* name, int version);
// Only NVIDIA's own code asks for the driver's private functions.
[[noreturn]] void refuse_private_caller(const void* caller);

void initialize_driver(unsigned flags);

void retain_context(Context** context, int device);
void get_context_state(int device, unsigned* flags, int* is_active);
void get_current_context(Context** context);
void set_current_context(Context* context);
void pop_context(Context** context);
void get_context_device(int* device, Context* context);
void get_stream_context(Stream* stream, Context** context);
void synchronize_context(Context* context);

}  // namespace gpusim::runtime::cuda
