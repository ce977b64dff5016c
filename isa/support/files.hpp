// Reading and writing users' files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/encoding.hpp"
#include "isa/support/error.hpp"

namespace gpusim {

inline constexpr std::size_t kMaxTextFileBytes = std::size_t{256} << 20;

// A file as decode_text gives it. Throws InputError.
std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes = kMaxTextFileBytes);

// Finds the file that another file names. The path may come from Windows or macOS, with backslashes or in another
// letter case. If no such file exists, gives the path as written.
std::filesystem::path resolve_path(const std::filesystem::path& folder, std::string written);

// Without `.` and `..`, unless a symbolic link makes that another file.
std::filesystem::path tidy_path(const std::filesystem::path& path);

// "; did you mean 'x'?" if a file of nearly that name lies beside `missing`, else nothing.
std::string suggest_file(const std::filesystem::path& missing);

bool is_readable(const std::filesystem::path& file);

// An error for a mistake that shows only after parsing; the file is read again to quote the line. With no column, the
// caret goes to the line's first word.
InputError error_in_file(const std::string& file, Position at, const Diagnostic& message);

// Both write the file whole or not at all, and throw InputError.
void write_file(const std::filesystem::path& path, std::string_view content);
void stream_to_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

// Throws the InputError that writing would, where that can be seen before the work is done.
void check_writable(const std::filesystem::path& path);

// Keeps outputs from overwriting inputs: while it lives, read_text_file refuses these files. The check is made on
// reading because inputs name other inputs. Only one may exist at a time, made before any thread starts.
class PlannedOutputs {
 public:
  explicit PlannedOutputs(std::vector<std::filesystem::path> files);
  PlannedOutputs(const PlannedOutputs&) = delete;
  PlannedOutputs& operator=(const PlannedOutputs&) = delete;
  ~PlannedOutputs();
};

}  // namespace gpusim
