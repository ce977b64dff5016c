#include "sim/driver/capture.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <unistd.h>

#include "isa/support/files.hpp"
#include "sim/config/yaml/document.hpp"
#include "sim/driver/capture_arguments.hpp"
#include "sim/driver/capture_memory.hpp"
#include "sim/input/captured_launch.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/launch_file.hpp"
#include "sim/input/launch_text.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

// Without a slash at its end.
fs::path whole_path(const fs::path& folder) {
  const fs::path whole = fs::absolute(folder);
  return whole.has_filename() ? whole : whole.parent_path();
}

fs::path nearest_existing(fs::path path) {
  std::error_code ignored;
  while (!fs::exists(fs::symlink_status(path, ignored)) && path.has_relative_path()) path = path.parent_path();
  return path;
}

// A capture that is being written, on the file system of its place. It is removed unless it has been moved there.
class PartialCapture {
 public:
  explicit PartialCapture(const fs::path& folder)
      : folder_(whole_path(folder)), path_(nearest_existing(folder_) / fmt::format(".capture.{}.part", getpid())) {
    if (!fs::create_directory(path_)) throw InputError(fmt::format("{} is in the way; remove it", path_.string()));
  }
  PartialCapture(const PartialCapture&) = delete;
  PartialCapture& operator=(const PartialCapture&) = delete;
  ~PartialCapture() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

  // In a folder that has other files, the launch file comes last.
  void move_into_place() const {
    check_capture_folder(folder_);
    fs::create_directories(folder_.parent_path());
    if (!fs::exists(folder_)) return fs::rename(path_, folder_);
    for (const char* part : {kCaptureData, kCaptureFile}) fs::rename(path_ / part, folder_ / part);
  }

 private:
  fs::path folder_, path_;
};

// Only PTX is known by the ending of its name; the others are for the reader.
std::string name_of_code(const LaunchRecord& record) {
  const std::string& code = record.image->code;
  const bool is_amd = record.input.vendor.is_for_amd();
  if (code.starts_with(ELFMAG)) return is_amd ? "program.hsaco" : "program.cubin";
  if (code.find('\0') >= code.size() - 1) return "program.ptx";
  return is_amd ? "program.hipfb" : "program.fatbin";
}

// Gives the path within the capture.
std::string write_code(const LaunchRecord& record, const fs::path& folder) {
  const fs::path file = fs::path(kCaptureData) / name_of_code(record);
  std::string code = record.image->joined();
  if (file.extension() == ".ptx" && code.ends_with('\0')) code.pop_back();
  write_file(folder / file, code);
  return file.string();
}

std::string heading_of(const LaunchRecord& record, const std::string& program) {
  const isa::LaunchSpec& launch = record.input.launch;
  const isa::Function& kernel = choose_kernel(record.input.program, launch.kernel);
  std::string text = fmt::format(
      "# A launch by {}. To change the kernel, give its source as the program.\n"
      "schema: {}\nprogram: {}\nkernel: {}\ncaptured: {}\n",
      yaml_text(record.image->file.filename().string()), kLaunchFormat, program,
      yaml_text(shortest_name(record.input.program, kernel)), yaml_text(demangled(kernel.name)));
  text += size_line("grid", launch.grid.value()) + size_line("block", launch.block.value());
  if (launch.cluster) text += size_line("cluster", *launch.cluster);
  if (launch.shared_bytes != 0) text += fmt::format("shared_bytes: {}\n", launch.shared_bytes);
  return text;
}

std::string section(std::string_view key, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("{}:\n{}", key, lines);
}

std::vector<std::string> notes_on(const LaunchRecord& record, const KernelDescription& description,
                                  const Reach& reach) {
  std::vector<std::string> notes;
  if (!description.is_declared && !description.parameters.empty())
    notes.emplace_back(
        "arguments go by their places, as no debug information names them; building with -g gives it, but for lambdas");
  if (std::string caveat = caveat_of_function_pointers(record.input.program); !caveat.empty())
    notes.push_back(std::move(caveat));
  if (reach.points_into_constant_bank) {
    notes.emplace_back(
        "the data holds an address that device code took of a __constant__ variable; it is right only for builds "
        "that lay out their constants as this one did");
  }
  return notes;
}

std::vector<std::string> write_parts(const LaunchRecord& record, const fs::path& folder) {
  fs::create_directory(folder / kCaptureData);
  const std::string program = write_code(record, folder);
  const fs::path binary = record.input.vendor.is_for_amd() ? folder / program : record.image->file;
  const KernelDescription description = describe_kernel(record.input, find_declaration(record.input, binary));
  CapturedMemory memory(record, description, folder);
  std::vector<std::string> notes = notes_on(record, description, memory.reach());
  std::string text;
  for (const std::string& note : notes) text += fmt::format("# Note: {}.\n", note);
  text += heading_of(record, program);
  text += section("args", argument_lines(record, description, memory));
  text += section("globals", memory.variable_lines());
  text += section("memory", memory.other_lines());
  write_file(folder / kCaptureFile, text);
  // A capture that is past the limits of launch files is refused now, and not when it is run.
  parse_launch_file(read_yaml_source(folder / kCaptureFile).text, folder / kCaptureFile);

  return notes;
}

}  // namespace

void check_capture_folder(const fs::path& folder) {
  if (folder.empty()) throw InputError("the name of the capture's folder is empty");
  std::error_code ignored;
  const fs::path nearest = nearest_existing(whole_path(folder));
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("cannot write a capture to {}: {} {}", folder.string(), nearest.string(), why));
  };
  if (!fs::is_directory(nearest, ignored)) refuse("is not a folder");
  if (access(nearest.c_str(), W_OK | X_OK) != 0) refuse("may not be written");
  for (const char* part : {kCaptureFile, kCaptureData}) {
    if (!fs::exists(fs::symlink_status(folder / part, ignored))) continue;
    throw InputError(
        fmt::format("{} exists and may hold your edits; remove {} and {} there, or choose another folder with -o",
                    (folder / part).string(), kCaptureFile, kCaptureData));
  }
}

std::vector<std::string> write_capture(const LaunchRecord& record, const fs::path& folder) {
  check_capture_folder(folder);
  try {
    const PartialCapture partial(folder);
    std::vector<std::string> notes = write_parts(record, partial.path());
    partial.move_into_place();
    return notes;
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot write a capture to {}: {}", folder.string(), error.code().message()));
  }
}

}  // namespace gpusim::sim
