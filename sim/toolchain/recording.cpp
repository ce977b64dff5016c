#include "sim/toolchain/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "isa/support/error.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

constexpr std::string_view kRemark = "// remark: ";

// The rest of the first line that has `marker`.
std::string_view rest_of_line(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? "" : line_of(text.substr(at + marker.size()), 1);
}

std::vector<std::string> words_of_flags(std::string_view text) {
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  return words;
}

// nvcc adds these, each with a value, and they do not bear on the code.
std::vector<std::string> without_host_flags(std::vector<std::string> flags) {
  for (const std::string_view name : {"-m", "-l", "-L", "-cpu-arch"}) {
    const auto found = std::ranges::find(flags, name);
    if (flags.end() - found >= 2) flags.erase(found, found + 2);
  }
  return flags;
}

// A file's name keeps its spaces.
std::string squeezed(const std::string& line) {
  if (line.find('"') != std::string::npos && line.find("(*") == std::string::npos) return boost::trim_copy(line);
  std::string text;
  std::istringstream words(line);
  for (std::string word; words >> word;) (text += text.empty() ? "" : " ") += word;
  return text;
}

}  // namespace

std::string make_recording(const Provenance& provenance, std::string_view disassembly) {
  std::string text;
  if (!provenance.version.empty()) {
    text = fmt::format("// compiler: {}\n// flags: {}\n// kernel: {}\n// ptx: {}\n", provenance.version,
                       fmt::join(provenance.flags, " "), provenance.kernel, provenance.ptx_digest);
  }
  if (!provenance.directives.empty()) text += fmt::format("// directives: {}\n", provenance.directives);
  if (provenance.spill_store_bytes && provenance.spill_load_bytes)
    text += fmt::format("// spill stores: {}\n// spill loads: {}\n", *provenance.spill_store_bytes,
                        *provenance.spill_load_bytes);
  for (const std::string& remark : provenance.remarks) text += fmt::format("{}{}\n", kRemark, remark);
  std::istringstream lines{std::string(disassembly)};
  bool is_for_debuggers = false;
  for (std::string line; std::getline(lines, line);) {
    line = squeezed(line);
    if (line.starts_with(".section") && line.find(',') != std::string::npos)
      is_for_debuggers = line.find(".debug_") == line.find('.', 1) || line.find(".nv_debug") == line.find('.', 1);
    const bool is_comment = line.starts_with("//") && !line.starts_with("//##");
    if (!line.empty() && !is_comment && !is_for_debuggers) (text += line) += '\n';
  }
  return text;
}

Provenance provenance_of(std::string_view recording) {
  const auto count = [&](std::string_view marker) {
    const std::optional<WideInt> value = parse_integer(rest_of_line(recording, marker));
    return value ? std::optional(static_cast<std::uint32_t>(*value)) : std::nullopt;
  };
  Provenance provenance{std::string(rest_of_line(recording, "// compiler: ")),
                        words_of_flags(rest_of_line(recording, "// flags: ")),
                        std::string(rest_of_line(recording, "// kernel: ")),
                        std::string(rest_of_line(recording, "// ptx: ")),
                        std::string(rest_of_line(recording, "// directives: ")),
                        count("// spill stores: "),
                        count("// spill loads: ")};
  for (std::size_t at = 0; (at = recording.find(kRemark, at)) != std::string_view::npos; ++at)
    provenance.remarks.emplace_back(rest_of_line(recording.substr(at), kRemark));
  if (!provenance.version.empty()) return provenance;
  // The cubin's own note has the version and then the flags, each as a string.
  const auto unquoted = [](std::string_view text) { return text.substr(0, text.find('"')); };
  provenance.version = unquoted(rest_of_line(rest_of_line(recording, "\"Cuda compilation tools"), ", V"));
  if (const std::string_view flags = rest_of_line(recording, "\"-arch "); !flags.empty())
    provenance.flags = without_host_flags(words_of_flags("-arch=" + std::string(unquoted(flags))));
  return provenance;
}

}  // namespace gpusim::sim
