#include "sim/toolchain/source_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "sim/toolchain/compiler_report.hpp"
#include "sim/toolchain/ptx_text.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

// The shell gets them inside double quotes at best.
bool is_shell_safe(std::string_view argument) { return argument.find_first_of("$`\\\"\n") == std::string_view::npos; }

// Plain macros are the compiler's to read, as lists and with -U. A string or an expression goes into the prelude.
bool is_unplain_macro(const std::string& word) {
  return word.starts_with("-D") && !boost::all(word, boost::is_alnum() || boost::is_any_of("_=,.+-"));
}

}  // namespace

SourceFolder::SourceFolder(const fs::path& file, const SourceOptions& options)
    : file_(file), options_(options), text_(read_text_file(file)) {
  write_file(path("kernel.cu"), text_);
  fs::create_directories(path("include/hip"));
  std::vector<fs::path> folders{fs::absolute(file).parent_path()};
  for (const auto* given : {&options.include_folders, &options.flags.include_folders})
    folders.insert(folders.end(), given->begin(), given->end());
  for (const fs::path& folder : folders) {
    const std::string link = path(fmt::format("folder{}", links_.size()));
    fs::create_directory_symlink(fs::absolute(folder), link);
    links_.emplace_back(link, (fs::absolute(folder) / "").lexically_normal().string());
  }
}

std::string SourceFolder::macros() const {
  std::string text;
  for (const std::string& word : options_.flags.words) {
    const std::size_t equals = std::min(word.find('='), word.size());
    if (is_unplain_macro(word) && !options_.defines.contains(word.substr(2, equals - 2)))
      text += fmt::format("#define {} {}\n", word.substr(2, equals - 2),
                          equals == word.size() ? "1" : word.substr(equals + 1));
  }
  for (const auto& [name, value] : options_.defines) {
    // nvcc expands no macro in #pragma unroll, so kernels for Kernel Tuner expect constants under such names.
    const bool is_constant =
        options_.defines.contains("kernel_tuner") && name.find("loop_unroll_factor") != std::string::npos;
    text += is_constant ? fmt::format("constexpr int {} = {};\n", name, value)
                        : fmt::format("#undef {}\n#define {} {}\n", name.substr(0, name.find('(')), name,
                                      value.empty() ? "1" : value);
  }
  return text;
}

void SourceFolder::run(Command command, const std::string& output) const {
  const std::string name = fs::path(command.front()).filename().string();
  const bool uses_shell = name.starts_with("nvcc") || name.starts_with("hipcc");
  if (!options_.flags.sets_standard) command.emplace_back("-std=c++17");
  command.insert(command.end(), {"-I", path("include")});
  for (const auto& link : links_) command.insert(command.end(), {"-I", link.first});
  command.insert(command.end(), {"-o", output, path("kernel.cu")});
  if (uses_shell && !std::ranges::all_of(command, is_shell_safe))
    throw InputError(name + " cannot work in this TMPDIR; choose a plainer name");
  for (const std::string& word : options_.flags.words) {
    if (is_unplain_macro(word)) continue;
    if (uses_shell && !is_shell_safe(word))
      throw InputError(
          fmt::format("{} would hand the flag {} to a shell; write it without $, `, \\ and quotes", name, word));
    command.push_back(word);
  }
  if (run_program(command, path("log"))) return;
  const std::string heading = fmt::format("{} could not compile {}:", name, file_.string());
  const std::string log = restore_paths(read_text_file(path("log")), false);
  throw InputError({heading + "\n" + log, heading + " " + first_error(log)});
}

std::vector<std::string> SourceFolder::macro_prefix_maps() const {
  std::vector<std::string> flags;
  const auto map = [&](const std::string& ours, std::string own) {
    std::erase_if(own, [](char letter) { return !is_shell_safe({&letter, 1}); });
    flags.push_back(fmt::format("-fmacro-prefix-map={}={}", ours, own));
  };
  for (const auto& [link, folder] : links_) map(link + "/", folder);
  map(path("kernel.cu"), file_.string());
  return flags;
}

std::string SourceFolder::restore_paths(std::string text, bool in_quotes) const {
  const auto restore = [&](const std::string& ours, const std::string& own) {
    boost::replace_all(text, ours, in_quotes ? escape_for_ptx(own) : own);
  };
  for (const auto& [link, folder] : links_) restore(link + "/", folder);
  restore(path("kernel.cu"), file_.string());
  restore(path("prelude.h"), "gpusim's prelude");
  restore(path("include/"), "gpusim's prelude/");
  return text;
}

}  // namespace gpusim::sim
