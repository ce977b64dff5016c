#include "sim/config/yaml/tabs.hpp"

#include <algorithm>

namespace gpusim::sim {

UntabbedText::UntabbedText(std::string_view original, std::size_t tab_width) : added_{0} {
  std::size_t line_start = 0;
  bool is_indenting = true;
  for (const char c : original) {
    // The dash of a list indents what follows it.
    is_indenting &= c == ' ' || c == '\t' || c == '-';
    const std::size_t width = c == '\t' && is_indenting ? tab_width - (text_.size() - line_start) % tab_width : 1;
    text_.append(width, c == '\t' ? ' ' : c);
    added_.back() += static_cast<std::uint32_t>(width - 1);
    if (c != '\n') continue;
    added_.push_back(0);
    line_start = text_.size();
    is_indenting = true;
  }
}

Position UntabbedText::in_original(std::size_t line, std::size_t column) const {
  const std::size_t added = line < added_.size() ? added_[line] : 0;
  return {static_cast<std::uint32_t>(line + 1), static_cast<std::uint32_t>(column - std::min(column, added) + 1)};
}

}  // namespace gpusim::sim
