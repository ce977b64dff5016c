#include "sim/api/runtime/cuda/driver_calls.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>

#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/device.hpp"
#include "sim/api/runtime/core/modules.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime::cuda {

struct Context {};

namespace {

Context primary_context;

struct SecondVersion {
  std::string_view name;
  int since = 0;
};

// Of the calls that work here, from cudaTypedefs.h. The others fail under any of their names.
constexpr auto kSecondVersions = std::to_array<SecondVersion>({{"cuDeviceTotalMem", 3020},
                                                               {"cuMemGetInfo", 3020},
                                                               {"cuCtxPushCurrent", 4000},
                                                               {"cuCtxPopCurrent", 4000},
                                                               {"cuDevicePrimaryCtxRelease", 11000},
                                                               {"cuDeviceGetUuid", 11040},
                                                               {"cuGetProcAddress", 12000},
                                                               {"cuCtxGetDevice", 13000},
                                                               {"cuCtxSynchronize", 13000}});

bool is_nvidia_library(std::string_view path) {
  constexpr std::array kPrefixes{"libcublas", "libcudnn",    "libcufft", "libcurand", "libcusolver", "libcusparse",
                                 "libcudss",  "libcutensor", "libnccl",  "libnpp",    "libnvjpeg",   "libcupti"};
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::any_of(kPrefixes.begin(), kPrefixes.end(), [&](const char* prefix) { return file.starts_with(prefix); });
}

}  // namespace

void* find_driver_function(const char* name, int version) {
  std::string symbol = name;
  if (!symbol.starts_with("cu")) return nullptr;
  if (std::any_of(kSecondVersions.begin(), kSecondVersions.end(),
                  [&](const SecondVersion& second) { return second.name == symbol && version >= second.since; })) {
    symbol += "_v2";
  }
  return dlsym(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), symbol.c_str());
}

void refuse_private_caller(const void* caller) {
  const std::string path = path_of_object(caller);
  if (is_nvidia_library(path)) {
    end_program("the program calls " + path + ", which runs only on NVIDIA's own driver. Replace the call with a " +
                "kernel, or take the program's own kernels out with `gpusim capture` before it or with `gpusim run`");
  }
  end_program(path + " has NVIDIA's own CUDA runtime in it, which runs only on NVIDIA's driver. Link it with " +
              "`-cudart shared`; in CMake, set CMAKE_CUDA_RUNTIME_LIBRARY to Shared");
}

void initialize_driver(unsigned flags) { require(flags == 0); }

void retain_context(Context** context, int device) {
  check_device(device);
  get_current_context(context);
}

void get_context_state(int device, unsigned* flags, int* is_active) {
  check_device(device);
  get_device_flags(flags);
  at(is_active) = 1;
}

void get_current_context(Context** context) { at(context) = &primary_context; }

void set_current_context(Context* context) {
  require(context == nullptr || context == &primary_context, Error::InvalidContext);
}

void pop_context(Context** context) { set_if_wanted(context, &primary_context); }

void get_context_device(int* device, Context* context) {
  set_current_context(context);
  get_device(device);
}

void get_stream_context(Stream* stream, Context** context) {
  find_stream(stream);
  get_current_context(context);
}

void synchronize_context(Context* context) {
  set_current_context(context);
  synchronize_device();
}

}  // namespace gpusim::runtime::cuda
