// YAML forbids tabs as indentation, but editors write them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.hpp"

namespace gpusim::sim {

class UntabbedText {
 public:
  // A tab in a line's indentation reaches the next multiple of `tab_width`; any other becomes one space.
  UntabbedText(std::string_view original, std::size_t tab_width);

  const std::string& text() const { return text_; }
  // Takes a line and column of text(), counted from 0.
  Position in_original(std::size_t line, std::size_t column) const;

 private:
  std::string text_;
  std::vector<std::uint32_t> added_;  // for each line, the columns by which its indentation grew
};

}  // namespace gpusim::sim
