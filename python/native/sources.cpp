#include "python/native/sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <deque>
#include <map>
#include <mutex>

#include "isa/support/files.hpp"
#include "isa/support/virtual_files.hpp"
#include "isa/support/words.hpp"
#include "sim/toolchain/process.hpp"

namespace gpusim::python {
namespace {

namespace fs = std::filesystem;

using Stamps = std::map<fs::path, fs::file_time_type>;

// A file that is missing has the earliest time, so one that appears is noticed.
fs::file_time_type stamp_of(const fs::path& file) {
  std::error_code ignored;
  return fs::last_write_time(file, ignored);
}

// Empty unless the line is an #include of a written name.
std::string included_by(const std::string& line) {
  const std::size_t mark = line.find_first_not_of(" \t");
  if (mark == std::string::npos || line[mark] != '#') return "";
  const std::size_t open = line.find_first_of("\"<", line.find("include", mark));
  return open == std::string::npos ? "" : line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
}

// Line information names only the headers that hold code, and not those of macros alone.
void stamp_with_includes(const fs::path& file, const std::vector<fs::path>& folders, Stamps& stamps) {
  if (!stamps.emplace(tidy_path(file), stamp_of(file)).second || !is_readable(file)) return;
  for (const std::string& line : split(read_text_file(file), '\n')) {
    const std::string name = included_by(line);
    if (name.empty()) continue;
    stamp_with_includes(file.parent_path() / name, folders, stamps);
    for (const fs::path& folder : folders) stamp_with_includes(folder / name, folders, stamps);
  }
}

Stamps stamps_of(std::span<const fs::path> files, const sim::Sources& sources) {
  Stamps stamps;
  for (const sim::SourceToLink& source : sources.source_files) {
    std::vector<fs::path> folders = source.options.include_folders;
    std::ranges::copy(source.options.flags.include_folders, std::back_inserter(folders));
    stamp_with_includes(source.file, folders, stamps);
    for (const std::string& word : source.options.flags.words) {
      if (word.starts_with('/')) stamp_with_includes(word, folders, stamps);
    }
  }
  for (const fs::path& file : files) stamps.emplace(file, stamp_of(file));
  for (const isa::Program& unit : sources.units) {
    for (const std::string& file : unit.files) stamps.emplace(file, stamp_of(file));
  }
  return stamps;
}

// The compiler may have read such a file before it was saved. A time in the future is another machine's clock.
bool has_changed_since(fs::file_time_type start, const Stamps& stamps) {
  const fs::file_time_type now = fs::file_time_type::clock::now();
  return std::ranges::any_of(stamps, [&](const auto& stamp) { return start < stamp.second && stamp.second <= now; });
}

// The environment chooses the compiler.
std::string key_of(std::span<const fs::path> files, const sim::InputOptions& options) {
  const auto names = [](std::span<const fs::path> paths) {
    return std::vector<std::string>(paths.begin(), paths.end());
  };
  const sim::GpuForCode gpu = options.gpu.value_or(sim::GpuForCode());
  std::string key = fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", names(files), names(options.programs),
                                names(options.include_folders), options.defines, options.flags,
                                options.kernel.value_or(""), options.is_part, options.gpu.has_value(), gpu.machine_code,
                                gpu.wave_size, gpu.is_amd, fs::current_path().string());
  for (char** variable = environ; *variable != nullptr; ++variable) (key += '\0') += *variable;
  return key;
}

class CompiledSources {
 public:
  sim::Sources read(std::span<const fs::path> files, const sim::InputOptions& options) {
    const std::string key = key_of(files, options);
    const auto is_current = [](const auto& stamp) { return stamp_of(stamp.first) == stamp.second; };
    if (const auto kept = find(key); kept && std::ranges::all_of(kept->stamps, is_current)) return kept->sources;
    const fs::file_time_type start = fs::file_time_type::clock::now();
    sim::Sources sources = sim::read_sources(files, options);
    if (sources.source_files.empty() || options.flags_by_file) return sources;
    try {
      Stamps stamps = stamps_of(files, sources);
      if (!has_changed_since(start, stamps)) keep(std::make_shared<const Kept>(Kept{key, std::move(stamps), sources}));
    } catch (const InputError&) {
      // It names a file that is not text, so changes could go unseen.
    }
    return sources;
  }

 private:
  static constexpr std::size_t kMostKept = 64;

  struct Kept {
    std::string key;
    Stamps stamps;
    sim::Sources sources;
  };

  std::shared_ptr<const Kept> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(kept_, key, &Kept::key);
    return found == kept_.end() ? nullptr : *found;
  }

  void keep(std::shared_ptr<const Kept> kept) {
    const std::scoped_lock lock(mutex_);
    kept_.push_front(std::move(kept));
    if (kept_.size() > kMostKept) kept_.pop_back();
  }

  std::mutex mutex_;
  std::deque<std::shared_ptr<const Kept>> kept_;  // the latest first
};

bool is_virtual_binary(const fs::path& file) {
  return (file.extension() == ".cubin" || file.extension() == ".hsaco") && find_virtual_file(file);
}

// The vendors' tools need real files, whose folder is then taken out of every name.
sim::Sources read_virtual_binaries(std::span<const fs::path> files, const sim::InputOptions& options) {
  const sim::TemporaryFolder folder;
  std::vector<fs::path> real(files.begin(), files.end());
  for (fs::path& file : real) {
    if (!is_virtual_binary(file)) continue;
    write_file(folder.path() / file, *find_virtual_file(file));
    file = folder.path() / file;
  }
  const std::string prefix = (folder.path() / "").string();
  try {
    sim::Sources sources = sim::read_sources(real, options);
    for (isa::Program& unit : sources.units) {
      for (std::string& file : unit.files) boost::erase_all(file, prefix);
    }
    boost::erase_all(sources.vendor.built_file, prefix);
    return sources;
  } catch (const InputError& error) {
    Diagnostic why = error.diagnostic();
    for (std::string* text : {&why.text, &why.cause, &why.file}) boost::erase_all(*text, prefix);
    throw InputError(std::move(why));
  }
}

}  // namespace

sim::Sources read_sources(std::span<const fs::path> files, const sim::InputOptions& options) {
  if (std::ranges::any_of(files, is_virtual_binary)) return read_virtual_binaries(files, options);
  // Never destroyed, since a thread may still be compiling when the process ends.
  static auto* const kCompiled = new CompiledSources;
  return kCompiled->read(files, options);
}

}  // namespace gpusim::python
