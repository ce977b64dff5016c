// The code and variables that a program registers as it starts. The driver gets a module when it is first used.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/api/runtime/core/connection.hpp"

namespace gpusim::runtime {

struct Module;

// What the program can set of a kernel.
struct FunctionSettings {
  int most_dynamic_shared_bytes = 0;
  int shared_carveout = -1;  // in percent
  unsigned cache_preference = 0;
  int cluster_scheduling = 0;
  bool allows_large_clusters = false;
  isa::Dim3 cluster{0, 0, 0};
};

struct Function {
  const void* host_function = nullptr;  // the program's handle of it
  std::string symbol;
  protocol::KernelInfo info;
  std::vector<protocol::Parameter> parameters;
  FunctionSettings settings;
};

// The executable or library that holds an address.
std::string path_of_object(const void* address);

// These take the lock themselves, and send nothing. The images are those of protocol::AddModule, and are not copied.
Module* register_module(std::vector<Bytes> images);
void register_function(Module* module, const void* host_function, const char* symbol);
void register_variable(Module* module, const void* host_variable, const char* symbol);
// Loading the module sets `*pointer`.
void register_managed_variable(Module* module, void** pointer, const char* symbol);
void unregister_module(Module* module);

void load_module(Module* module);
// As register_managed_variable, but at once.
void share_managed_variable(Module* module, void** pointer, const std::string& symbol);
// It outlives its module, since graphs refer to it.
Function& find_function(const void* host_function);
protocol::Range find_variable(const void* host_variable);
void reset_functions();

void get_symbol_address(void** address, const void* host_variable);
void get_symbol_size(std::size_t* bytes, const void* host_variable);

}  // namespace gpusim::runtime
