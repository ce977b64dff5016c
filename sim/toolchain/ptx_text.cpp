#include "sim/toolchain/ptx_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

constexpr std::string_view kPtxBlanks = " \t\n";

// The same length, with blanks for comments and for what strings hold, so that a search finds only code.
std::string code_of(std::string_view ptx) {
  std::string code(ptx);
  for (std::size_t at = 0; (at = code.find_first_of("/\"", at)) != std::string::npos; ++at) {
    const std::string_view rest = ptx.substr(at);
    const std::string_view closer = rest.starts_with("//")   ? "\n"
                                    : rest.starts_with("/*") ? "*/"
                                    : rest.starts_with('"')  ? "\""
                                                             : "";
    if (closer.empty()) continue;
    const std::size_t end =
        std::min(code.find(closer, at + closer.size()), code.size() - closer.size()) + closer.size();
    for (; at < end; ++at) code[at] = code[at] == '\n' ? '\n' : ' ';
    --at;
  }
  return code;
}

struct WordSpan {
  std::size_t start, end;
};

WordSpan word_after(std::string_view code, std::size_t from) {
  const std::size_t start = std::min(code.find_first_not_of(kPtxBlanks, from), code.size());
  return {start, std::min(code.find_first_of(" \t\n,({", start), code.size())};
}

WordSpan value_of_directive(std::string_view code, std::string_view directive) {
  const std::size_t at = code.find(directive);
  return word_after(code, at == std::string_view::npos ? code.size() : at + directive.size());
}

std::string with_value(std::string ptx, std::string_view directive, std::string_view value) {
  const auto [start, end] = value_of_directive(code_of(ptx), directive);
  return std::move(ptx.replace(start, end - start, value));
}

// From the end of a kernel's name to its body, where it is defined and not just declared.
std::optional<WordSpan> header_of(std::string_view code, std::string_view kernel) {
  constexpr std::string_view kEntry = ".entry";
  for (std::size_t at = 0; (at = code.find(kEntry, at)) != std::string_view::npos;) {
    const auto [start, end] = word_after(code, at += kEntry.size());
    const std::size_t body = code.find('{', end);
    if (code.substr(start, end - start) == kernel && body < code.find(kEntry, end)) return WordSpan{end, body};
  }
  return std::nullopt;
}

}  // namespace

std::string target_of_ptx(std::string_view ptx) {
  const auto [start, end] = value_of_directive(code_of(ptx), ".target");
  return std::string(ptx.substr(start, end - start));
}

std::string with_target(std::string ptx, std::string_view target) {
  return with_value(std::move(ptx), ".target", target);
}

std::string with_version(std::string ptx, std::string_view version) {
  return with_value(std::move(ptx), ".version", version);
}

std::string least_hopper_target(std::string_view ptx) {
  constexpr auto kSpecific = std::to_array<std::string_view>({"wgmma.", "setmaxnreg.", "tensormap.replace."});
  const std::string code = code_of(ptx);
  const auto is_used = [&](std::string_view name) { return code.find(name) != std::string::npos; };
  return std::ranges::any_of(kSpecific, is_used) ? "sm_90a" : "sm_90";
}

std::string with_own_lines(std::string_view ptx, const isa::Program& parsed) {
  if (parsed.files.size() != 1) return std::string(ptx);
  std::set<std::uint32_t> lines;
  for (const isa::Function& function : parsed.functions)
    for_each_instruction(function, [&](const isa::Instruction& one) { lines.insert(one.location.line); });
  const std::string code = code_of(ptx);
  std::string text;
  char last = '\0';
  std::uint32_t number = 1;
  for (std::size_t at = 0, end = 0; at < code.size(); at = end, ++number) {
    end = std::min(code.find('\n', at), code.size() - 1) + 1;
    const std::string_view line = std::string_view(code).substr(at, end - at);
    const std::size_t first = std::min(line.find_first_not_of(kPtxBlanks), line.size());
    text += ptx.substr(at, first);
    if (first == line.size()) continue;
    const bool begins_statement =
        std::string_view(";{}:").find(last) != std::string_view::npos && (is_letter(line[first]) || line[first] == '@');
    if (begins_statement && lines.contains(number)) text += fmt::format(".loc 1 {} 0 ", number);
    text += ptx.substr(at + first, line.size() - first);
    last = line[line.find_last_not_of(kPtxBlanks)];
  }
  return text + fmt::format("\n.file 1 \"{}\"\n", escape_for_ptx(parsed.files[0]));
}

std::string with_directives(std::string ptx, std::string_view kernel, std::string_view directives) {
  const std::string code = code_of(ptx);
  const std::optional<WordSpan> header = header_of(code, kernel);
  if (!header) return ptx;
  for (const std::string_view own : {".maxntid", ".minnctapersm", ".maxnreg"}) {
    for (std::size_t old = code.find(own, header->start); old < header->end && code[old] == '.';) {
      const std::size_t past = std::min(code.find('.', old + 1), header->end);
      std::replace_if(
          &ptx[old], &ptx[past], [](char c) { return c != '\n'; }, ' ');
      old = code.find(own, past);
    }
  }
  return with_added_directives(std::move(ptx), kernel, directives);
}

std::string with_added_directives(std::string ptx, std::string_view kernel, std::string_view directives) {
  if (const std::optional<WordSpan> header = header_of(code_of(ptx), kernel))
    ptx.insert(header->end, fmt::format(" {} ", directives));
  return ptx;
}

std::string escape_for_ptx(std::string_view path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    text += c == '"' || c == '\\' || byte < ' ' || byte > '~' ? fmt::format("\\{:03o}", byte) : std::string{c};
  }
  return text;
}

}  // namespace gpusim::sim
