#include "isa/support/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <vector>

#include "isa/support/numbers.hpp"
#include "isa/support/virtual_files.hpp"
#include "isa/support/words.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

InputError cannot_write(const fs::path& path, std::string_view cause) {
  return InputError(fmt::format("cannot write {}: {}", path.string(), cause));
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

std::vector<std::string> names_beside(const fs::path& path) {
  constexpr std::size_t kMostNames = 10'000;
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder_of(path), error), end; entry != end && names.size() < kMostNames;
       entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

bool write_stream(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream file(path, std::ios::binary);
  if (!file) return false;
  write(file);
  file.close();
  return !file.fail();
}

std::vector<fs::path>& planned_outputs() {
  static std::vector<fs::path> files;
  return files;
}

// An output while it is written. It is removed unless it has been renamed into place.
struct PartialFile {
  fs::path path;
  ~PartialFile() { unlink(path.c_str()); }
};

}  // namespace

std::string read_text_file(const fs::path& path, std::size_t most_bytes) {
  if (const auto text = find_virtual_file(path)) return decode_text(*text, path.string());
  std::error_code error;
  if (fs::is_directory(path, error)) throw InputError(fmt::format("cannot read {}: it is a folder", path.string()));
  if (std::ranges::any_of(planned_outputs(),
                          [&](const fs::path& output) { return fs::equivalent(output, path, error); }))
    throw InputError(fmt::format("an output would overwrite {}, which is an input", path.string()));
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    const std::string cause = last_error();
    throw InputError(fmt::format("cannot read {}: {}{}", path.string(), cause, suggest_file(path)));
  }
  const auto check_size = [&](std::uintmax_t size) {
    if (size > most_bytes)
      throw InputError(fmt::format("{} is over the limit of {} MiB", path.string(), most_bytes >> 20));
  };
  if (const std::uintmax_t size = fs::file_size(path, error); !error) check_size(size);
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    check_size(bytes.size() + file.gcount());
    bytes.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (bytes.starts_with("\177ELF")) {
    throw InputError(
        fmt::format("{} is a compiled binary; give its source, or the PTX that `nvcc -ptx` writes", path.string()));
  }
  return decode_text(bytes, path.string());
}

fs::path resolve_path(const fs::path& folder, std::string written) {
  std::error_code ignored;
  if (fs::exists(folder / written, ignored)) return folder / written;
  std::ranges::replace(written, '\\', '/');
  fs::path found = folder;
  for (const fs::path& part : fs::path(written)) {
    found /= part;
    if (fs::exists(found, ignored)) continue;
    const std::vector<std::string> names = names_beside(found);
    const std::optional<std::size_t> match = match_name(part.string(), names);
    if (!match) return folder / written;
    found.replace_filename(names[*match]);
  }
  return found;
}

fs::path tidy_path(const fs::path& path) {
  std::error_code ignored;
  const fs::path tidy = path.lexically_normal();
  return fs::weakly_canonical(tidy, ignored) == fs::weakly_canonical(path, ignored) ? tidy : path;
}

std::string suggest_file(const fs::path& missing) {
  std::vector<std::string> names = names_beside(missing);
  const std::string name = missing.filename().string();
  if (std::ranges::binary_search(names, name)) return "";
  return near_miss(name, names);
}

bool is_readable(const fs::path& file) {
  std::error_code ignored;
  return find_virtual_file(file) || (fs::is_regular_file(file, ignored) && access(file.c_str(), R_OK) == 0);
}

InputError error_in_file(const std::string& file, Position at, const Diagnostic& message) {
  const std::string text = at.line != 0 && is_readable(file) ? read_text_file(file) : "";
  std::size_t start = 0;
  for (std::uint32_t line = 1; line < at.line && start < text.size(); ++line)
    start = std::min(text.find('\n', start), text.size()) + 1;
  const std::size_t first = text.find_first_not_of(" \t", start);
  if (at.column == 0 && first != std::string::npos) at.column = static_cast<std::uint32_t>(first - start + 1);
  // A call with an argument too many is refused only when it is linked.
  const bool is_isa = same_letters(fs::path(file).extension().string(), ".isa");
  return {file, text, at, message, is_isa ? note_on_grouped_thousands(text, at) : ""};
}

void write_file(const fs::path& path, std::string_view content) {
  stream_to_file(path, [&](std::ostream& file) { file.write(content.data(), std::ssize(content)); });
}

void stream_to_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  check_writable(path);
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    // A pipe or a device cannot be replaced by renaming.
    if (!write_stream(path, write)) throw cannot_write(path, last_error());
    return;
  }
  const fs::path target = fs::exists(status) ? fs::canonical(path) : path;
  const PartialFile partial{fmt::format("{}.{}.part", target.string(), getpid())};
  if (!write_stream(partial.path, write)) throw cannot_write(path, last_error());
  if (fs::exists(status)) fs::permissions(partial.path, status.permissions(), error);
  fs::rename(partial.path, target, error);
  if (error) throw cannot_write(path, error.message());
}

PlannedOutputs::PlannedOutputs(std::vector<fs::path> files) { planned_outputs() = std::move(files); }
PlannedOutputs::~PlannedOutputs() { planned_outputs().clear(); }

void check_writable(const fs::path& path) {
  std::error_code ignored;
  if (path.empty()) throw InputError("the name of an output file is empty");
  if (fs::is_directory(path, ignored)) throw cannot_write(path, "it is a folder");
  if (!fs::is_directory(folder_of(path), ignored))
    throw cannot_write(path, fmt::format("there is no folder {}", folder_of(path).string()));
  if (access((fs::exists(path, ignored) ? path : folder_of(path)).c_str(), W_OK) != 0)
    throw cannot_write(path, last_error());
}

}  // namespace gpusim
