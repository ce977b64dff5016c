// YAML forbids tabs as indentation, but editors write them. Here a tab stop is every two columns: that is the width of
// "- ", so a line with one more tab than a list item continues it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.hpp"

namespace gpusim::sim {

class UntabbedText {
 public:
  // A tab in a line's indentation reaches the next tab stop; any other becomes one space.
  explicit UntabbedText(std::string_view original);

  const std::string& text() const { return text_; }
  // Takes a line and column of text(), counted from 0.
  Position in_original(std::size_t line, std::size_t column) const;

 private:
  std::string text_;
  std::vector<std::uint32_t> added_;  // for each line, the columns by which its indentation grew
};

// The lines of a [list] or {map}, among which indentation means nothing.
struct FlowLines {
  std::uint32_t first = 0, last = 0;
};

// A line that lies left of, under or right of `other_line`, depending on the width of a tab.
struct AmbiguousIndent {
  Position at;
  std::uint32_t other_line = 0;
  bool is_under_open_key = false;  // tabs alone, under "- key:"
};

// Gives the first. `flows` are in order, and do not overlap.
std::optional<AmbiguousIndent> find_ambiguous_indent(std::string_view text, std::span<const FlowLines> flows);

}  // namespace gpusim::sim
