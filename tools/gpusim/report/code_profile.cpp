#include "tools/gpusim/report/code_profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/text/printer.hpp"
#include "isa/ir/imported.hpp"
#include "isa/support/rounding.hpp"
#include "sim/exec/code.hpp"
#include "tools/gpusim/report/source_lines.hpp"

namespace gpusim::report {
namespace {

constexpr std::size_t kLongestLine = 160;

struct Line {
  std::string place;
  std::string text;
  int live = 0;
  int spills = 0;  // instructions that store or reload
  sim::PhaseCycles cycles{};

  void absorb(const Line& other) {
    live = std::max(live, other.live);
    spills += other.spills;
    std::ranges::transform(cycles, other.cycles, cycles.begin(), std::plus{});
  }
};

bool moves_a_spill(const isa::Function& function, const isa::Instruction& instruction) {
  if (is_spill(instruction)) return true;
  return std::ranges::any_of(instruction.spills, [&](std::uint32_t entry) {
    return function.spills[entry].route != isa::SpillRoute::Recomputed;
  });
}

std::vector<Record> rows_of(const std::vector<Line>& lines, std::size_t most_rows) {
  const std::size_t group = divide_up(lines.size(), most_rows);
  std::vector<Record> rows;
  for (std::size_t first = 0; first < lines.size(); first += group) {
    Line line = lines[first];
    const std::size_t count = std::min(group, lines.size() - first);
    for (std::size_t i = 1; i < count; ++i) line.absorb(lines[first + i]);
    std::vector<std::int64_t> cycles(line.cycles.size());
    std::ranges::transform(line.cycles, cycles.begin(), &sim::Cycles::count);
    Record& row = rows.emplace_back();
    row.add("at", line.place)
        .add("text", line.text.substr(0, kLongestLine) + (count > 1 ? fmt::format("  (and {} more)", count - 1) : ""));
    row.add("live", line.live).add("spills", line.spills).add("cycles", cycles);
  }
  return rows;
}

}  // namespace

Record code_profile(const isa::Program& program, const sim::Profile& profile, std::size_t most_rows) {
  SourceLines sources(program);
  std::vector<Line> listing;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Line> by_place;
  for (const sim::CodeOrigin& origin : sim::code_origins(program)) {
    const isa::Instruction& instruction = *origin.instruction;
    const isa::Function& function = program.functions[origin.function];
    const isa::SourceLocation location = instruction.location;
    Line line{place(program, location), isa::print_instruction(program, function, instruction),
              instruction.live[index_of(isa::Bank::Vector)].value_or(0), moves_a_spill(function, instruction) ? 1 : 0};
    if (listing.size() < profile.instructions().size()) line.cycles = profile.instructions()[listing.size()];
    const auto entry =
        location.line == 0
            ? by_place.try_emplace({UINT32_MAX, 0}, Line{"", "(code with no source line)"})
            : by_place.try_emplace({location.file, location.line}, Line{line.place, sources.at(location)});
    entry.first->second.absorb(line);
    listing.push_back(std::move(line));
  }
  std::vector<Line> source(by_place.size());
  std::ranges::transform(by_place, source.begin(), [](const auto& entry) { return entry.second; });
  return Record().add("listing", rows_of(listing, most_rows)).add("source", rows_of(source, most_rows));
}

}  // namespace gpusim::report
