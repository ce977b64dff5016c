#include "sim/input/launch_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

std::string line_end(std::string_view comment) { return comment.empty() ? "\n" : fmt::format("  # {}\n", comment); }

}  // namespace

std::string yaml_text(const std::string& text) {
  const auto is_plain = [](char c) { return is_word_character(c) || c == '.' || c == '/'; };
  if (!text.empty() && std::ranges::all_of(text, is_plain) && !same_letters(text, "null")) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted += c == '"' || c == '\\' ? std::string{'\\', c} : c == '\n' ? "\\n" : std::string{c};
  return quoted + '"';
}

std::string unused_name(const std::string& wanted, std::set<std::string>& taken) {
  std::string name = wanted;
  for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}_{}", wanted, number);
  return name;
}

std::string size_line(std::string_view key, isa::Dim3 size, std::string_view comment) {
  return (size.count() == size.x ? fmt::format("{}: [{}]", key, size.x)
                                 : fmt::format("{}: [{}, {}, {}]", key, size.x, size.y, size.z)) +
         line_end(comment);
}

std::string entry_line(const std::string& name, std::string_view keys, std::string_view comment) {
  return fmt::format("  - {{name: {}, {}}}{}", yaml_text(name), keys, line_end(comment));
}

std::string parameter_lines(const std::string& name, std::uint32_t bytes, std::span<const FieldEntry> fields) {
  std::string lines;
  std::uint32_t end = 0, alignment = 1;
  const auto pad_to = [&](std::uint32_t offset, std::uint32_t own_alignment) {
    if (round_up(end, own_alignment) == offset) return;
    lines += entry_line(fmt::format("{}.padding_at{}", name, end),
                        fmt::format("type: u8, value: [{}]", fmt::join(std::vector<int>(offset - end), ", ")));
  };
  for (const FieldEntry& field : fields) {
    pad_to(field.offset, field.alignment);
    lines += entry_line(field.name, field.keys, field.comment);
    end = field.offset + field.bytes;
    alignment = std::max(alignment, field.alignment);
  }
  pad_to(bytes, alignment);
  return lines;
}

}  // namespace gpusim::sim
