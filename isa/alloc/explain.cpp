#include "isa/alloc/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "isa/alloc/lifetimes.hpp"
#include "isa/front/text/printer.hpp"

namespace gpusim::isa {
namespace {

// Graphviz cannot lay out more, and nobody could read it.
constexpr std::size_t kMostEdges = 50'000;

std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? std::string("&amp;") : std::string(1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  }
  return escaped;
}

}  // namespace

Peak find_peak(const Function& function) {
  const Lifetimes lifetimes = compute_lifetimes(function, in_bank(function, Bank::Vector));
  const Pressure pressure = compute_pressure(function, lifetimes.liveness);
  const int most = peak_of(pressure);
  BlockId id = kEntryBlock;
  while (std::ranges::max(pressure[id]) != most) id = next_block(id);
  const std::span<const int> after_each = pressure[id].subspan(1);
  const auto after = std::ranges::max_element(after_each) - after_each.begin();
  Peak peak{function.blocks[id].instructions[after].location, {}};
  for (std::uint32_t index = 0; index < function.values.size(); ++index) {
    if (covers(lifetimes.of[ValueId{index}], lifetimes.start_of(id) + 2 * after + 1))
      peak.values.push_back(function.values[index]);
  }
  std::ranges::stable_sort(peak.values, {},
                           [](const Value& value) { return std::pair(value.location.file, value.location.line); });
  return peak;
}

std::string interference_dot(const Function& function) {
  const Lifetimes lifetimes = compute_lifetimes(function, in_bank(function, Bank::Vector));
  std::string dot = fmt::format("graph \"{}\" {{\n", dot_text(function.name));
  std::vector<std::tuple<Point, Point, std::uint32_t>> spans;
  for (std::uint32_t index = 0; index < function.values.size(); ++index) {
    const Lifetime& lifetime = lifetimes.of[ValueId{index}];
    const Value& value = function.values[index];
    if (!lifetime.empty())
      dot += fmt::format("  v{} [label=\"{}\\nline {}\"];\n", index,
                         dot_text(value.name.empty() ? "temporary" : value.name), value.location.line);
    for (const Span& span : lifetime) spans.emplace_back(span.from, span.to, index);
  }
  std::ranges::sort(spans);
  std::set<std::pair<Point, std::uint32_t>> live;
  std::set<std::pair<std::uint32_t, std::uint32_t>> edges;
  for (const auto& [from, to, index] : spans) {
    if (edges.size() > kMostEdges) break;
    while (!live.empty() && live.begin()->first <= from) live.erase(live.begin());
    for (const auto& other : live) edges.insert(std::minmax(index, other.second));
    live.emplace(to, index);
  }
  if (edges.size() > kMostEdges) dot += fmt::format("  label=\"only the first {} edges are shown\";\n", edges.size());
  for (const auto& [a, b] : edges) dot += fmt::format("  v{} -- v{};\n", a, b);
  return dot + "}\n";
}

std::string control_flow_dot(const Program& program) {
  std::string dot = "digraph program {\n  node [shape=box, fontname=monospace];\n";
  for (std::size_t index = 0; index < program.functions.size(); ++index) {
    const Function& function = program.functions[index];
    dot += fmt::format("  subgraph cluster_{} {{\n    label=\"{}\";\n", index, dot_text(function.name));
    for (const BlockId id : function.blocks.ids()) {
      const Block& block = function.blocks[id];
      dot += fmt::format("    f{0}_{1} [label=\"L{1}:\\l", index, index_of(id));
      for (const Instruction& instruction : block.instructions)
        dot += "  " + dot_text(print_instruction(program, function, instruction)) + "\\l";
      dot += "\"];\n";
      for (std::size_t side = 0; side < block.successors.size(); ++side) {
        dot += fmt::format("    f{0}_{1} -> f{0}_{2}{3};\n", index, index_of(id), index_of(block.successors[side]),
                           side == 0 && block.successors.size() == 2 ? " [label=taken]" : "");
      }
    }
    dot += "  }\n";
  }
  return dot + "}\n";
}

}  // namespace gpusim::isa
