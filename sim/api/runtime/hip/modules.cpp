#include "sim/api/runtime/hip/modules.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <set>

#include "sim/api/runtime/core/device.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/hip/errors.hpp"

namespace gpusim::runtime::hip {

struct LoadedModule {
  std::string image;
  Module* module = nullptr;
  // A symbol is registered under the address of its name here.
  std::set<std::string> functions, variables;
};

namespace {

struct HipModules {
  Handles<LoadedModule, Error::NotFound> loaded;
  // Kernels reach a managed variable through a pointer, which is a variable too: its value, by its address.
  std::map<Address, Address> managed_pointers;
};

HipModules& hip_modules() { return process_wide<HipModules>(); }

template <class T>
T field_at(const std::byte* image, size_t offset) {
  T value{};
  std::memcpy(&value, image + offset, sizeof value);
  return value;
}

// HIP's calls give only the start of an image. 0 if it is of no known kind. The bundles are those of clang's
// ClangOffloadBundler.rst; the driver checks what is in them.
size_t image_bytes(const std::byte* image) {
  constexpr std::string_view kBundle = "__CLANG_OFFLOAD_BUNDLE__", kCompressed = "CCOB";
  const auto starts_with = [&](std::string_view magic) {
    return std::strncmp(reinterpret_cast<const char*>(image), magic.data(), magic.size()) == 0;
  };
  if (starts_with(ELFMAG)) {
    const auto header = field_at<Elf64_Ehdr>(image, 0);
    return header.e_shoff + size_t{header.e_shnum} * header.e_shentsize;
  }
  if (starts_with(kCompressed)) {
    constexpr size_t kVersionAt = 4, kSizeAt = 8;
    const auto version = field_at<std::uint16_t>(image, kVersionAt);
    // The first version has no size. Its header is enough for the driver to say so.
    return version < 2    ? kSizeAt
           : version == 2 ? field_at<std::uint32_t>(image, kSizeAt)
                          : field_at<size_t>(image, kSizeAt);
  }
  if (!starts_with(kBundle)) return 0;
  struct BundleEntry {
    size_t offset, bytes, name_bytes;
  };
  size_t next = kBundle.size() + sizeof(size_t), end = 0;
  for (auto count = field_at<size_t>(image, kBundle.size()); count > 0; --count) {
    const auto entry = field_at<BundleEntry>(image, next);
    next += sizeof entry + entry.name_bytes;
    end = std::max(end, entry.offset + entry.bytes);
  }
  return std::max(next, end);
}

void write_pointer(Address place, Address value) {
  ask(protocol::Write{{place, sizeof value}, {sizeof value}}, std::as_bytes(std::span(&value, 1)));
}

void load(LoadedModule** handle, std::string image) {
  require(handle != nullptr);
  require(!image.empty(), kInvalidImage);
  const auto loaded = std::make_shared<LoadedModule>(LoadedModule{std::move(image)});
  loaded->module = register_module({bytes_of(loaded->image)});
  try {
    load_module(loaded->module);
  } catch (const Failure&) {
    unregister_module(loaded->module);
    throw;
  }
  *handle = hip_modules().loaded.add(loaded);
}

}  // namespace

Module* register_bundle(const FatbinWrapper& wrapper) {
  return register_module({{wrapper.bundle, image_bytes(wrapper.bundle)}});
}

// clang gives the variable itself the suffix, and its name to the pointer.
void add_managed_variable(Module* module, void** pointer, const char* symbol) {
  share_managed_variable(module, pointer, std::string(symbol) + ".managed");
  register_variable(module, symbol, symbol);
  const Address place = find_variable(symbol).address;
  write_pointer(place, hip_modules().managed_pointers[place] = address_of(*pointer));
}

void reset_device() {
  runtime::reset_device();
  for (const auto& [place, value] : hip_modules().managed_pointers) write_pointer(place, value);
}

void load_file(LoadedModule** module, const char* path) {
  std::ifstream file(&at(path), std::ios::binary);
  require(file.is_open() && !std::filesystem::is_directory(path), kFileNotFound);
  load(module, {std::istreambuf_iterator<char>(file), {}});
}

void load_image(LoadedModule** module, const std::byte* image) {
  load(module, {reinterpret_cast<const char*>(image), image_bytes(&at(image))});
}

void unload_module(LoadedModule* module) {
  unregister_module(hip_modules().loaded.find(module)->module);
  hip_modules().loaded.remove(module);
}

void get_module_function(const void** function, LoadedModule* module, const char* symbol) {
  const auto [name, is_new] = hip_modules().loaded.find(module)->functions.emplace(&at(symbol));
  if (is_new) register_function(module->module, &*name, symbol);
  at(function) = find_function(&*name).host_function;
}

void get_module_variable(void** address, size_t* bytes, LoadedModule* module, const char* symbol) {
  const auto [name, is_new] = hip_modules().loaded.find(module)->variables.emplace(&at(symbol));
  if (is_new) register_variable(module->module, &*name, symbol);
  const protocol::Range range = find_variable(&*name);
  set_if_wanted(address, pointer_to(range.address));
  set_if_wanted(bytes, range.bytes);
}

}  // namespace gpusim::runtime::hip
