// Apart from the other targets, so that it can be built with only isa/support and sim/config/yaml.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "isa/support/encoding.hpp"
#include "isa/support/error.hpp"
#include "isa/support/words.hpp"
#include "sim/config/yaml/document.hpp"
#include "tests/fuzz/targets.hpp"

namespace gpusim::test {
namespace {

// YAML limits a key to 1024 columns, which wide tabs could pass.
constexpr std::size_t kLongestComparedLine = 100;

// Without spaces, whose number within a scalar may follow the width of a tab.
std::string outline_of(const sim::YamlNode& node) {
  std::string outline = fmt::format("{}<{}:{}", static_cast<int>(node.kind), node.key, node.text);
  std::erase(outline, ' ');
  for (const sim::YamlNode& item : node.items) outline += outline_of(item);
  return outline + '>';
}

std::optional<std::string> outline_if_accepted(const std::string& text) {
  try {
    return outline_of(sim::parse_yaml({"a.yaml", text}));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string expand_tabs(std::string_view text, std::size_t width) {
  std::string expanded;
  std::size_t column = 0;
  for (const char c : text) {
    const std::size_t count = c == '\t' ? width - column % width : 1;
    expanded.append(count, c == '\t' ? ' ' : c);
    column = c == '\n' ? 0 : column + count;
  }
  return expanded;
}

// Eight more spaces on each line keep the tab stops, but leave no line that is indented by tabs alone. So if the text
// is still accepted, it must mean the same at every width.
void check_tab_widths(const std::string& text) {
  std::string mixed;
  for (const std::string& line : split(text, '\n')) {
    if (line.size() > kLongestComparedLine) return;
    mixed += "        " + line + '\n';
  }
  const std::optional<std::string> outline = outline_if_accepted(mixed);
  for (const std::size_t width : {2, 4, 8}) {
    if (outline && outline_if_accepted(expand_tabs(mixed, width)) != outline)
      throw InternalError(fmt::format("this means something else with tabs of {} columns:\n{}", width, mixed));
  }
}

}  // namespace

void try_yaml(std::string_view bytes) {
  std::string text;
  try {
    text = decode_text(bytes, "a.yaml");
  } catch (const InputError&) {
    return;
  }
  outline_if_accepted(text);
  check_tab_widths(text);
}

}  // namespace gpusim::test
