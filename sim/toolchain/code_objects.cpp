#include "sim/toolchain/code_objects.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <cstring>
#include <fstream>
#include <map>

#include "isa/front/amdgcn/import.hpp"
#include "isa/support/words.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/process.hpp"
#include "sim/toolchain/rocm.hpp"

namespace gpusim::sim {
namespace {

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__", kCompressedMagic = "CCOB";

struct BundleEntry {
  std::string_view target, bytes;
};

// As clang's ClangOffloadBundler.rst has it: a count, and for each entry its offset, its size and its target's name.
// Nothing if the text only happens to hold the magic word.
std::vector<BundleEntry> bundle_entries(std::string_view bundle) {
  std::string_view rest = bundle.substr(kBundleMagic.size());
  const auto take = [&](std::uint64_t bytes) {
    return std::exchange(rest, rest.substr(std::min<std::uint64_t>(bytes, rest.size()))).substr(0, bytes);
  };
  const auto number = [&] {
    std::uint64_t value = 0;
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  };
  std::vector<BundleEntry> entries;
  for (std::uint64_t count = number(); count > 0; --count) {
    const std::uint64_t offset = number(), size = number();
    const std::string_view target = take(number());
    if (target.empty() || offset > bundle.size() || size > bundle.size() - offset) return {};
    entries.push_back({target, bundle.substr(offset, size)});
  }
  return entries;
}

bool is_code_object(std::string_view bytes) {
  Elf64_Ehdr header{};
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
  return bytes.starts_with(ELFMAG) && header.e_machine == EM_AMDGPU;
}

// Empty for the host.
std::string processor_of(std::string_view target) {
  target.remove_prefix(std::min(target.find("gfx"), target.size()));
  return std::string(target.substr(0, target.find(':')));
}

bool is_wanted(const std::string& name, const std::string& processor) {
  return processor.empty() ? std::ranges::count(isa::amdgcn::kProcessors, name) != 0 : name == processor;
}

[[noreturn]] void refuse_processors(const std::filesystem::path& file, const std::vector<std::string>& names,
                                    const std::string& processor) {
  throw InputError(fmt::format("{} holds code for {}, and none for {}{}", file.string(),
                               names.empty() ? "no GPU" : boost::join(names, ", "),
                               processor.empty() ? "a GPU that gpusim runs" : processor,
                               processor.starts_with("gfx") ? "; build it with --offload-arch=" + processor : ""));
}

// The bundle is the whole of the file.
std::vector<std::string> decompress_bundle(const std::filesystem::path& file, const std::string& processor) {
  const TemporaryFolder folder;
  const auto run_bundler = [&](std::vector<std::string> command) {
    command.insert(command.begin(), {require_llvm_tool("clang-offload-bundler").string(), "--type=o",
                                     "--input=" + std::filesystem::absolute(file).string()});
    return run_tool(command, "read " + file.string(), folder.path());
  };
  std::vector<std::string> names;
  for (const std::string& target : split(run_bundler({"--list"}), '\n')) {
    const std::string name = processor_of(target);
    if (name.empty()) continue;
    if (is_wanted(name, processor)) {
      run_bundler({"--unbundle", "--targets=" + target, "--output=object"});
      std::ifstream object(folder.path() / "object", std::ios::binary);
      return {std::string(std::istreambuf_iterator<char>(object), {})};
    }
    names.push_back(name);
  }
  refuse_processors(file, names, processor);
}

}  // namespace

bool is_offload_bundle(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;
  std::string start(kBundleMagic.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kBundleMagic || start.starts_with(kCompressedMagic);
}

std::vector<std::string> extract_code_objects(const std::filesystem::path& file, const std::string& processor) {
  namespace mapping = boost::interprocess;
  const mapping::mapped_region region(mapping::file_mapping(file.c_str(), mapping::read_only), mapping::read_only);
  const std::string_view bytes(static_cast<const char*>(region.get_address()), region.get_size());
  if (is_code_object(bytes)) return {std::string(bytes)};
  if (bytes.starts_with(kCompressedMagic)) return decompress_bundle(file, processor);
  std::map<std::string, std::vector<std::string_view>> by_processor;
  for (std::size_t at = 0; (at = bytes.find(kBundleMagic, at)) != std::string_view::npos; ++at) {
    for (const BundleEntry& entry : bundle_entries(bytes.substr(at))) {
      if (const std::string name = processor_of(entry.target); !name.empty() && is_code_object(entry.bytes))
        by_processor[name].push_back(entry.bytes);
    }
  }
  std::vector<std::string> names;
  for (const auto& [name, objects] : by_processor) {
    if (is_wanted(name, processor)) return {objects.begin(), objects.end()};
    names.push_back(name);
  }
  if (!names.empty() &&
      (processor.empty() || processor.starts_with("gfx") || bytes.find(".nv_fatbin") == std::string_view::npos))
    refuse_processors(file, names, processor);
  if (names.empty() && bytes.find(".hip_fatbin") != std::string_view::npos && processor.starts_with("gfx"))
    throw InputError(
        fmt::format("{}: its device code is compressed or not yet linked; build it without --offload-compress and "
                    "-fgpu-rdc, or give its source",
                    file.string()));
  if (bytes.starts_with(kBundleMagic))
    throw InputError(fmt::format("{}: this bundle is cut short, or holds no code object", file.string()));
  return {};
}

}  // namespace gpusim::sim
