#include "sim/api/runtime/core/modules.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/memory.hpp"

namespace gpusim::runtime {

struct Module {
  std::string path;
  std::vector<Bytes> images;
  std::vector<std::pair<void**, std::string>> managed_variables;
  std::optional<protocol::ModuleHandle> handle;
};

namespace {

template <class Found>
struct Symbol {
  Module* module = nullptr;
  std::string name;
  Found found{};  // once the driver has been asked
};

struct Registry {
  Handles<Module> modules;
  // Several modules can register one template's instance, and the first counts.
  std::multimap<const void*, Symbol<Function*>> functions;
  std::multimap<const void*, Symbol<std::optional<protocol::Range>>> variables;
  std::deque<Function> found_functions;
};

Registry& registry() { return process_wide<Registry>(); }

template <class Symbols>
auto& first_registered(Symbols& symbols, const void* key, Error if_none) {
  const auto first = symbols.lower_bound(key);
  require(first != symbols.end() && first->first == key, if_none);
  load_module(first->second.module);
  return first->second;
}

void append_with_size(std::vector<std::byte>& payload, Bytes part) {
  const std::uint64_t size = part.size();
  for (const Bytes bytes : {Bytes(std::as_bytes(std::span(&size, 1))), part}) {
    payload.insert(payload.end(), bytes.begin(), bytes.end());
  }
}

// None if the linker has dropped it as unused.
std::optional<protocol::Range> ask_for_variable(protocol::FindVariable request, const std::string& name) {
  protocol::Range range;
  const protocol::Status status = try_asking(request, range, bytes_of(name));
  if (status == protocol::Status::NotFound) return std::nullopt;
  require(status == protocol::Status::Ok, error_of(status));
  return range;
}

void map_variable(Module* module, protocol::ModuleHandle handle, void** pointer, const std::string& name) {
  const std::optional<protocol::Range> range = ask_for_variable({handle, true}, name);
  if (!range) return;
  share_variable(*range);
  *pointer = pointer_to(range->address);
  // Host code names the variable by either address.
  for (const void* key : {*pointer, static_cast<void*>(pointer)}) {
    registry().variables.insert({key, {module, name, range}});
  }
}

FunctionSettings first_settings(const protocol::KernelInfo& info) {
  return {.most_dynamic_shared_bytes = device_info().shared_per_block - info.static_shared_bytes,
          .cluster = info.required_cluster};
}

}  // namespace

std::string path_of_object(const void* address) {
  Dl_info info{};
  void* map = nullptr;
  const bool is_known = dladdr1(address, &info, &map, RTLD_DL_LINKMAP) != 0;
  // The executable has no name in the loader's list.
  const char* name = is_known ? static_cast<const link_map*>(map)->l_name : "";
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(*name != '\0' ? name : "/proc/self/exe", error);
  return error ? name : path.string();
}

Module* register_module(std::vector<Bytes> images) {
  // Before the runtime's lock, since the loader holds its own while a library registers.
  std::string path = path_of_object(images.empty() ? nullptr : images.front().data());
  const auto lock = lock_runtime();
  return registry().modules.add(std::make_shared<Module>(Module{std::move(path), std::move(images)}));
}

void register_function(Module* module, const void* host_function, const char* symbol) {
  const auto lock = lock_runtime();
  registry().functions.insert({host_function, {module, symbol}});
}

void register_variable(Module* module, const void* host_variable, const char* symbol) {
  const auto lock = lock_runtime();
  registry().variables.insert({host_variable, {module, symbol}});
}

void register_managed_variable(Module* module, void** pointer, const char* symbol) {
  const auto lock = lock_runtime();
  module->managed_variables.emplace_back(pointer, symbol);
}

void unregister_module(Module* module) {
  const auto lock = lock_runtime();
  if (!registry().modules.has(module)) return;
  const auto is_its_own = [&](const auto& entry) { return entry.second.module == module; };
  std::erase_if(registry().functions, is_its_own);
  std::erase_if(registry().variables, is_its_own);
  registry().modules.remove(module);
}

void load_module(Module* module) {
  if (registry().modules.find(module)->handle) return;
  std::vector<std::byte> payload;
  append_with_size(payload, bytes_of(module->path));
  for (const Bytes image : module->images) append_with_size(payload, image);
  const protocol::ModuleHandle handle = ask(protocol::AddModule{}, payload);

  for (const auto& [pointer, name] : module->managed_variables) map_variable(module, handle, pointer, name);
  module->handle = handle;
}

void share_managed_variable(Module* module, void** pointer, const std::string& symbol) {
  load_module(module);
  map_variable(module, module->handle.value(), pointer, symbol);
}

Function& find_function(const void* host_function) {
  require(host_function != nullptr, Error::InvalidDeviceFunction);
  Symbol<Function*>& symbol = first_registered(registry().functions, host_function, Error::InvalidHandle);
  if (symbol.found != nullptr) return *symbol.found;

  std::vector<std::byte> list;
  const protocol::KernelInfo info = ask(protocol::FindKernel{*symbol.module->handle}, bytes_of(symbol.name), &list);
  std::vector<protocol::Parameter> parameters(list.size() / sizeof(protocol::Parameter));
  if (!list.empty()) std::memcpy(parameters.data(), list.data(), list.size());
  registry().found_functions.push_back({host_function, symbol.name, info, std::move(parameters), first_settings(info)});
  symbol.found = &registry().found_functions.back();
  return *symbol.found;
}

protocol::Range find_variable(const void* host_variable) {
  auto& symbol = first_registered(registry().variables, host_variable, Error::InvalidSymbol);
  if (!symbol.found) symbol.found = ask_for_variable({*symbol.module->handle}, symbol.name);
  require(symbol.found.has_value(), Error::InvalidSymbol);
  return *symbol.found;
}

void reset_functions() {
  for (Function& function : registry().found_functions) function.settings = first_settings(function.info);
}

void get_symbol_address(void** address, const void* host_variable) {
  at(address) = pointer_to(find_variable(host_variable).address);
}

void get_symbol_size(std::size_t* bytes, const void* host_variable) { at(bytes) = find_variable(host_variable).bytes; }

}  // namespace gpusim::runtime
