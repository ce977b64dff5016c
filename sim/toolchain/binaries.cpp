#include "sim/toolchain/binaries.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <utility>

#include "isa/front/sass/import.hpp"
#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/process.hpp"
#include "sim/toolchain/ptx_text.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFatbinMagic = "\x50\xED\x55\xBA";

std::string first_bytes(const fs::path& file, std::size_t most) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return {};
  std::string bytes(std::min<std::uintmax_t>(most, fs::file_size(file, error)), '\0');
  std::ifstream stream(file, std::ios::binary);
  bytes.resize(stream.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

std::optional<Elf64_Ehdr> cubin_header(const fs::path& file) {
  const std::string bytes = first_bytes(file, sizeof(Elf64_Ehdr));
  Elf64_Ehdr header{};
  std::memcpy(&header, bytes.data(), bytes.size());
  return bytes.starts_with(ELFMAG) && header.e_machine == EM_CUDA ? std::optional(header) : std::nullopt;
}

bool is_relocatable(const fs::path& cubin) { return cubin_header(cubin).value_or(Elf64_Ehdr{}).e_type == ET_REL; }

struct NotLinked : InputError {
  explicit NotLinked(const fs::path& file)
      : InputError(file.string() +
                   ": its device code is relocatable; give the linked program, or what `nvcc -dlink -cubin` makes") {}
};

// Empty unless the file is a fatbin that others follow.
std::string first_of_several_fatbins(const fs::path& file) {
  struct {
    std::uint32_t magic;
    std::uint16_t version, header_bytes;
    std::uint64_t body_bytes;
  } header{};
  const std::string start = first_bytes(file, sizeof header);
  std::memcpy(&header, start.data(), start.size());
  const std::uint64_t bytes = header.header_bytes + header.body_bytes;
  return start.starts_with(kFatbinMagic) && bytes < fs::file_size(file) ? first_bytes(file, bytes) : "";
}

std::string read_cubin(const fs::path& file, const fs::path& within) {
  if (is_relocatable(file)) throw NotLinked(within);
  if (fs::file_size(file) > kMaxTextFileBytes)
    throw InputError(fmt::format("{}: a cubin may have {} MiB", within.string(), kMaxTextFileBytes >> 20));
  return first_bytes(file, kMaxTextFileBytes);
}

// cuobjdump names each part like app.1.sm_90.cubin. It shows the PTX of separately compiled files only with -all.
class Extractor {
 public:
  Extractor(const fs::path& file, const fs::path& name)
      : file_(file), name_(name), tool_(require_cuda_tool("cuobjdump")) {}

  std::set<std::string> targets(std::vector<std::string> options) const {
    std::set<std::string> found;
    std::istringstream lines(run(std::move(options), {}));
    for (std::string line; std::getline(lines, line);) {
      const std::string target = fs::path(line).stem().extension().string();
      if (target.starts_with(".sm_")) found.insert(target.substr(1));
    }
    return found;
  }

  std::vector<std::string> cubins(const std::string& target) const {
    if (target.empty()) return {};
    const TemporaryFolder folder;
    run({"-xelf", "." + target + "."}, folder.path());
    std::set<fs::path> files{fs::directory_iterator(folder.path()), fs::directory_iterator()};
    // Linked code may come with the objects that it was linked from.
    if (!std::ranges::all_of(files, is_relocatable)) std::erase_if(files, is_relocatable);
    std::vector<std::string> contents(files.size());
    std::ranges::transform(files, contents.begin(), [&](const fs::path& part) { return read_cubin(part, name_); });
    return contents;
  }

  std::vector<EmbeddedPtx> ptx(const std::string& target) const {
    return target.empty() ? std::vector<EmbeddedPtx>() : split_ptx_listing(run({"-all", "-ptx", "-arch", target}, {}));
  }

 private:
  std::string run(std::vector<std::string> command, const fs::path& folder) const {
    command.insert(command.begin(), tool_.string());
    command.push_back(fs::absolute(file_).string());
    return run_tool(command, "read " + name_.string(), folder);
  }

  const fs::path& file_;
  const fs::path& name_;  // for messages
  fs::path tool_;
};

template <class Fits>
std::string newest_of(const std::set<std::string>& targets, const Fits& fits) {
  std::string best;
  for (const std::string& target : targets) {
    if (fits(sm_number(target).value_or(0)) && sm_number(target) >= sm_number(best)) best = target;
  }
  return best;
}

DeviceCode extract_parts(const fs::path& file, const fs::path& with_cubins, std::optional<int> gpu) {
  const Extractor extractor(file, file), machine(with_cubins, file);
  std::set<std::string> built = machine.targets({"-lelf"}), virtual_targets = extractor.targets({"-all", "-lptx"});
  const int newest = gpu.value_or(isa::sass::kNewestTarget);
  const std::string cubins = newest_of(built, [&](int sm) { return gpu ? runs_on(sm, *gpu) : sm <= newest; });
  std::string ptx = newest_of(virtual_targets, [&](int sm) { return sm <= newest; });
  // ptxas is the judge of whether newer PTX has what this GPU lacks, unless its target says that it is for one GPU.
  if (cubins.empty() && ptx.empty() && !virtual_targets.empty()) {
    const std::string oldest = std::ranges::min(virtual_targets, {}, sm_number);
    if (is_digit(oldest.back())) ptx = oldest;
  }
  if (cubins.empty() && ptx.empty()) {
    built.merge(virtual_targets);
    if (built.empty()) throw InputError(fmt::format("{} holds no device code", file.string()));
    throw InputError(fmt::format("{} has code for {}, and none that runs on sm_{}; build it with -arch=sm_{}",
                                 file.string(), fmt::join(built, ", "), newest, newest));
  }
  return {machine.cubins(cubins), extractor.ptx(ptx)};
}

}  // namespace

bool is_binary(const fs::path& file) {
  const std::string bytes = first_bytes(file, 8);
  return bytes.starts_with(ELFMAG) || bytes.starts_with(kFatbinMagic) || bytes.starts_with("!<arch>");
}

// Each part has a heading, lines of `key = value`, and then its text.
std::vector<EmbeddedPtx> split_ptx_listing(std::string_view listing) {
  constexpr std::string_view kOptions = "ptxasOptions =";
  enum class Place : std::uint8_t { Elsewhere, Header, Text } place = Place::Elsewhere;
  std::vector<EmbeddedPtx> modules;
  std::istringstream lines{std::string(listing)};
  std::uint32_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.starts_with("Fatbin ") || line.starts_with("member ")) {
      place = line.starts_with("Fatbin ptx code:") ? Place::Header : Place::Elsewhere;
      if (place == Place::Header) modules.emplace_back();
    } else if (place == Place::Header && line.starts_with(kOptions)) {
      modules.back().options = line.substr(kOptions.size());
    } else if (place == Place::Text || (place == Place::Header && line.starts_with(".version"))) {
      if (std::exchange(place, Place::Text) == Place::Header) modules.back().first_line = number;
      (modules.back().text += line) += '\n';
    }
  }
  return modules;
}

bool is_ptx_listing(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  return text.starts_with("Fatbin ") || text.starts_with("member ");
}

std::vector<EmbeddedPtx> ptx_for_gpu(std::string_view listing, std::optional<int> gpu) {
  std::vector<EmbeddedPtx> modules = split_ptx_listing(listing);
  std::set<std::string> targets;
  for (const EmbeddedPtx& module : modules) targets.insert(target_of_ptx(module.text));
  std::string chosen = newest_of(targets, [&](int sm) { return sm <= gpu.value_or(isa::sass::kNewestTarget); });
  if (chosen.empty() && !targets.empty()) chosen = *targets.begin();
  std::erase_if(modules, [&](const EmbeddedPtx& module) { return target_of_ptx(module.text) != chosen; });
  for (EmbeddedPtx& module : modules) module.text.insert(0, module.first_line - 1, '\n');
  return modules;
}

DeviceCode extract_device_code(const fs::path& file, std::optional<int> gpu) {
  if (cubin_header(file)) return {{read_cubin(file, file)}, {}};
  try {
    return extract_parts(file, file, gpu);
  } catch (const NotLinked&) {
    // The objects that follow a linked fatbin can hide its cubin: cuobjdump writes one of the same name over it, and
    // those of the toolkit's libraries are for every GPU.
    const std::string linked = first_of_several_fatbins(file);
    if (linked.empty()) throw;
    const TemporaryFolder folder;
    write_file(folder.path() / "linked.fatbin", linked);
    return extract_parts(file, folder.path() / "linked.fatbin", gpu);
  }
}

}  // namespace gpusim::sim
