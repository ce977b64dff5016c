#include "sim/toolchain/build_cache.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <sstream>

#include "isa/support/digest.hpp"
#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "sim/toolchain/user_folders.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostCacheBytes = std::uintmax_t{1} << 30;
constexpr std::string_view kEntryExtension = ".gpusim-build";

// An entry is the digest of its contents, on a line of its own, and then those.
std::optional<std::string> read_entry(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string digest;
  std::ostringstream contents;
  if (!std::getline(stream, digest) || !(contents << stream.rdbuf()) || long_digest_of(contents.view()) != digest)
    return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
  return std::move(contents).str();
}

// Keeps the entries that were used last.
void prune(const fs::path& folder) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->path().extension() == kEntryExtension)
      entries.emplace_back(entry->last_write_time(error), entry->path());
  }
  std::ranges::sort(entries, std::greater{});
  std::uintmax_t bytes = 0;
  for (const auto& [used, file] : entries) {
    const std::uintmax_t size = fs::file_size(file, error);
    if (!error && (bytes += size) > kMostCacheBytes) fs::remove(file, error);
  }
}

void write_entry(const fs::path& file, const std::string& contents) {
  // write_file renames a file that is named after the process, so its threads must take turns.
  static std::mutex writing;
  static std::once_flag pruned;
  const std::scoped_lock lock(writing);
  try {
    fs::create_directories(file.parent_path());
    std::call_once(pruned, prune, file.parent_path());
    write_file(file, long_digest_of(contents) + "\n" + contents);
  } catch (const std::runtime_error&) {
    return;
  }
}

}  // namespace

std::string cached(const std::vector<std::string>& key, const std::function<std::string()>& make) {
  std::optional<fs::path> folder = folder_in_variable(kCacheVariable);
  if (!folder) folder = user_folder("XDG_CACHE_HOME", ".cache");
  if (!folder) return make();
  std::string digests = GPUSIM_VERSION;
  for (const std::string& part : key) digests += long_digest_of(part);
  const fs::path file = *folder / long_digest_of(digests).append(kEntryExtension);
  if (std::optional<std::string> known = read_entry(file)) return std::move(*known);
  std::string made = make();
  write_entry(file, made);
  return made;
}

}  // namespace gpusim::sim
