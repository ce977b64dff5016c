#include "sim/config/yaml/tabs.hpp"

#include <algorithm>
#include <array>
#include <compare>

namespace gpusim::sim {
namespace {

constexpr std::size_t kTabWidth = 2;
// What the author's editor may have shown. The first is the width that the file is read with.
constexpr auto kEditorTabWidths = std::to_array<std::size_t>({kTabWidth, 4, 8});
constexpr std::string_view kBlanks = " \t";

std::size_t column_after(char c, std::size_t column, std::size_t tab_width) {
  return c == '\t' ? (column / tab_width + 1) * tab_width : column + 1;
}

// The indicators of a list item, an explicit key and its value indent what follows them.
bool starts_with_indicator(std::string_view text) {
  return (text.starts_with('-') || text.starts_with('?') || text.starts_with(':')) &&
         (text.size() == 1 || text[1] == ' ' || text[1] == '\t');
}

// The offsets at which a line opens a level: its first word, and the word after each leading indicator.
std::vector<std::size_t> level_offsets(std::string_view line) {
  std::vector<std::size_t> offsets;
  for (std::size_t at = line.find_first_not_of(kBlanks); at < line.size() && line[at] != '#';
       at = line.find_first_not_of(kBlanks, at + 1)) {
    offsets.push_back(at);
    if (!starts_with_indicator(line.substr(at))) break;
  }
  return offsets;
}

// Whether a line ends in a key, or in a key's anchor, tag or block scalar header, so that the value is still to come.
bool leaves_value_open(std::string_view line) {
  line = line.substr(0, std::min(line.find(" #"), line.find("\t#")));
  line = line.substr(0, line.find_last_not_of(kBlanks) + 1);
  const std::size_t last_word = line.find_last_of(kBlanks) + 1;
  return line.ends_with(':') ||
         (line.find(':') < last_word && std::string_view("&!|>").find(line[last_word]) != std::string_view::npos);
}

struct IndentLevel {
  std::array<std::size_t, kEditorTabWidths.size()> columns{};
  std::uint32_t line = 0;
  bool is_tabs_only = true;  // but for the one space after an indicator
  bool is_list_item = false;
  bool awaits_value = false;
};

class IndentChecker {
 public:
  std::optional<AmbiguousIndent> add_line(std::string_view line, std::uint32_t number) {
    IndentLevel level{.line = number};
    std::size_t at = 0;
    for (const std::size_t offset : level_offsets(line)) {
      const bool starts_line = open_.empty() || open_.back().line != number;
      for (; at < offset; ++at) {
        level.is_tabs_only &= line[at] != ' ' || (at > 0 && starts_with_indicator(line.substr(at - 1)));
        for (std::size_t i = 0; i < level.columns.size(); ++i)
          level.columns[i] = column_after(line[at], level.columns[i], kEditorTabWidths[i]);
      }
      level.is_list_item = starts_with_indicator(line.substr(offset));
      level.awaits_value = !level.is_list_item && leaves_value_open(line.substr(offset));
      if (const IndentLevel* other = starts_line ? close_levels(level) : nullptr) {
        return AmbiguousIndent{
            {number, static_cast<std::uint32_t>(offset + 1)}, other->line, level.is_tabs_only && other->is_tabs_only};
      }
      open_.push_back(level);
    }
    return std::nullopt;
  }

 private:
  static bool is_ambiguous(const IndentLevel& level, const IndentLevel& open) {
    const std::strong_ordering order = level.columns[0] <=> open.columns[0];
    const auto keeps_order = [&](std::size_t column, std::size_t other) { return (column <=> other) == order; };
    if (std::ranges::equal(level.columns, open.columns, keeps_order)) return false;
    if (!level.is_tabs_only || !open.is_tabs_only) return true;
    // With tabs alone, the orders differ only after "- ", where the fixed width decides. But under "- key:" a line may
    // be the key's value as well as its sibling; only a list reads the same either way.
    return open.awaits_value && !(level.is_list_item && std::is_eq(order));
  }

  // Closes the levels that `level` does not lie within. Gives one whose order with it is ambiguous.
  const IndentLevel* close_levels(const IndentLevel& level) {
    for (; !open_.empty(); open_.pop_back()) {
      IndentLevel& open = open_.back();
      if (is_ambiguous(level, open)) return &open;
      if (level.columns[0] > open.columns[0]) {
        open.awaits_value = false;
        break;
      }
    }
    return nullptr;
  }

  std::vector<IndentLevel> open_;  // from left to right
};

}  // namespace

UntabbedText::UntabbedText(std::string_view original) {
  for (std::size_t start = 0, end = 0; start <= original.size(); start = end + 1) {
    end = std::min(original.find('\n', start), original.size());
    const std::string_view line = original.substr(start, end - start);
    const std::vector<std::size_t> offsets = level_offsets(line);
    const std::size_t indentation = offsets.empty() ? line.find_first_not_of(kBlanks) : offsets.back();
    std::size_t column = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const std::size_t next = at < indentation ? column_after(line[at], column, kTabWidth) : column + 1;
      text_.append(next - column, line[at] == '\t' ? ' ' : line[at]);
      column = next;
    }
    added_.push_back(static_cast<std::uint32_t>(column - line.size()));
    if (end < original.size()) text_ += '\n';
  }
}

Position UntabbedText::in_original(std::size_t line, std::size_t column) const {
  const std::size_t added = line < added_.size() ? added_[line] : 0;
  return {static_cast<std::uint32_t>(line + 1), static_cast<std::uint32_t>(column - std::min(column, added) + 1)};
}

std::optional<AmbiguousIndent> find_ambiguous_indent(std::string_view text, std::span<const FlowLines> flows) {
  if (text.find('\t') == std::string_view::npos) return std::nullopt;
  IndentChecker checker;
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    while (!flows.empty() && flows.front().last < number) flows = flows.subspan(1);
    // yaml-cpp gives no place for a closing bracket, which may stand on a line after the last value.
    const bool closes_flow = line.find_first_not_of(kBlanks) == line.find_first_of("]}");
    if (closes_flow || (!flows.empty() && flows.front().first < number)) continue;
    if (const std::optional<AmbiguousIndent> found = checker.add_line(line, number)) return found;
  }
  return std::nullopt;
}

}  // namespace gpusim::sim
