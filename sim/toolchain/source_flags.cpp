#include "sim/toolchain/source_flags.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

// Reads options that come as `-name value`, as `-name=value` or, for one letter, as `-Nvalue`.
class FlagCursor {
 public:
  explicit FlagCursor(std::span<const std::string> words) : rest_(words) {}

  bool is_done() const { return rest_.empty(); }
  std::string next() { return std::exchange(rest_, rest_.subspan(1)).front(); }

  bool skip(Names names) {
    const bool found = std::ranges::count(names, rest_.front()) != 0;
    if (found) next();
    return found;
  }

  std::optional<std::string> value_of(Names names) {
    for (const std::string_view name : names) {
      const std::string& word = rest_.front();
      if (word == name && rest_.size() == 1) throw InputError("the flag " + word + " needs a value");
      if (skip({name})) return next();
      if (word.starts_with(name) && word[name.size()] == '=') return next().substr(name.size() + 1);
      if (word.starts_with(name) && name == "-I") return next().substr(name.size());
    }
    return std::nullopt;
  }

  // As the one word `-name=value`, so that the value is never taken for a flag of its own.
  std::optional<std::string> take_with_value(Names names) {
    for (const std::string_view name : names) {
      if (const std::optional<std::string> value = value_of({name})) return std::string(name) + "=" + *value;
    }
    return std::nullopt;
  }

 private:
  std::span<const std::string> rest_;
};

void add_flags_at(SourceFlags& flags, std::span<const std::string> given, const fs::path& folder, int depth) {
  constexpr int kDeepest = 8;
  if (depth > kDeepest) throw InputError("files of options name each other without end");
  for (FlagCursor in(given); !in.is_done();) {
    if (in.skip({"-c", "--compile", "-dw", "-ptx", "-cubin", "-fatbin", "-MD", "-MMD", "-MP", "-lineinfo",
                 "--generate-line-info", "--keep", "-keep", "-v", "--verbose", "--expt-relaxed-constexpr"}) ||
        in.value_of({"-o", "--output-file", "-x", "--x", "-MT", "-MF", "-t", "--threads", "-code", "--gpu-code"}))
      continue;
    if (in.skip({"-dc", "--device-c", "-fgpu-rdc"})) {
      flags.is_relocatable = true;
    } else if (const auto is_on = in.value_of({"-rdc", "--relocatable-device-code"})) {
      flags.is_relocatable = *is_on == "true";
    } else if (in.skip({"-dlto", "--dlink-time-opt"})) {
      flags.optimises_at_link = true;
    } else if (const auto handed_on =
                   in.take_with_value({"-Xptxas", "--ptxas-options", "-Xcompiler", "--compiler-options", "-Xlinker",
                                       "--linker-options", "-Xnvlink", "--nvlink-options", "-Xcudafe", "-Xfatbin"})) {
      flags.words.push_back(*handed_on);
    } else if (const auto target = in.value_of({"-arch", "--gpu-architecture", "-gencode", "--generate-code",
                                                "--cuda-gpu-arch", "--offload-arch"})) {
      const std::string first = split(*target, ',')[0];
      flags.optimises_at_link |= target->find("lto_") != std::string::npos;
      flags.targets.push_back("sm" + first.substr(std::min(first.rfind('_'), first.size())));
    } else if (const auto folders = in.value_of({"-I", "--include-path"})) {
      for (const std::string& one : split(*folders, ',')) flags.include_folders.push_back(folder / one);
    } else if (const auto system = in.value_of({"-isystem", "--system-include"})) {
      flags.words.insert(flags.words.end(), {"-isystem", fs::absolute(folder / *system).string()});
    } else if (const auto header = in.value_of({"-include", "--pre-include"})) {
      flags.words.insert(
          flags.words.end(),
          {"-include", fs::exists(folder / *header) ? fs::absolute(folder / *header).string() : *header});
    } else if (const auto file = in.value_of({"--options-file", "-optf"})) {
      add_flags_at(flags, split_command(read_text_file(folder / *file)), folder, depth + 1);
    } else {
      const std::string& word = flags.words.emplace_back(in.next());
      flags.sets_standard |= word.starts_with("-std") || word.starts_with("--std");
    }
  }
}

}  // namespace

void add_flags(SourceFlags& flags, std::span<const std::string> given, const fs::path& folder) {
  add_flags_at(flags, given, folder, 0);
}

std::vector<std::string> split_command(const std::string& command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    const bool parts = quote == '\0' && (c == ' ' || c == '\t' || c == '\n');
    if (!std::exchange(in_word, !parts) && !parts) words.emplace_back();
    if (parts) continue;
    if (c == '\\' && quote != '\'' && at + 1 < command.size()) {
      words.back() += command[++at];
    } else if (c == quote || (quote == '\0' && (c == '"' || c == '\''))) {
      quote = c == quote ? '\0' : c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

// What nvcc 13 hands on, as its --dryrun shows.
std::vector<std::string> ptxas_flags(const SourceFlags& flags) {
  std::vector<std::string> own;
  if (flags.is_linked_apart()) own.emplace_back(kCompileOnly);
  for (FlagCursor in(flags.words); !in.is_done();) {
    if (const auto list = in.value_of({"-Xptxas", "--ptxas-options"})) {
      for (const std::string& part : split(*list, ',')) std::ranges::move(split_command(part), std::back_inserter(own));
    } else if (const auto count = in.value_of({"-maxrregcount", "--maxrregcount"})) {
      own.push_back("--maxrregcount=" + *count);
    } else if (const auto fuses = in.value_of({"-fmad", "--fmad"})) {
      own.push_back("--fmad=" + *fuses);
    } else if (in.skip({"-G", "--device-debug"})) {
      own.insert(own.end(), {"-g", "--dont-merge-basicblocks", "--return-at-end"});
    } else {
      in.next();
    }
  }
  // A cap in two words becomes one, so that a sweep can replace it.
  std::vector<std::string> joined;
  for (FlagCursor in(own); !in.is_done();) {
    const auto count = in.value_of({"-maxrregcount", "--maxrregcount"});
    if (count || !in.skip({"-v", "--verbose"})) joined.push_back(count ? "--maxrregcount=" + *count : in.next());
  }
  return joined;
}

std::optional<std::uint32_t> cap_in(std::span<const std::string> ptxas_flags) {
  std::optional<std::uint32_t> cap;
  for (FlagCursor in(ptxas_flags); !in.is_done();) {
    if (const std::optional<std::string> count = in.value_of({"--maxrregcount"})) {
      const std::optional<WideInt> value = parse_integer(*count);
      if (!value || *value < 0 || *value > UINT16_MAX)
        throw InputError("-maxrregcount takes a count of registers, not " + *count);
      cap = *value == 0 ? std::nullopt : std::optional(static_cast<std::uint32_t>(*value));
    } else {
      in.next();
    }
  }
  return cap;
}

}  // namespace gpusim::sim
