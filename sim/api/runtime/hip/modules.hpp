// The code that clang embeds in a program, and the code objects that a program loads itself.
#pragma once

#include "sim/api/runtime/core/abi.hpp"
#include "sim/api/runtime/core/modules.hpp"

namespace gpusim::runtime::hip {

struct FatbinWrapper {
  std::uint32_t magic = 0, version = 0;
  const std::byte* bundle = nullptr;
};

Module* register_bundle(const FatbinWrapper& wrapper);
// Sets `*pointer`, through which the host uses the variable from then on.
void add_managed_variable(Module* module, void** pointer, const char* symbol);
// Keeps the managed variables.
void reset_device();

struct LoadedModule;

void load_file(LoadedModule** module, const char* path);
void load_image(LoadedModule** module, const std::byte* image);
void unload_module(LoadedModule* module);
void get_module_function(const void** function, LoadedModule* module, const char* symbol);
void get_module_variable(void** address, size_t* bytes, LoadedModule* module, const char* symbol);

}  // namespace gpusim::runtime::hip
