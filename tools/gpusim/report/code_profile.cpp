#include "tools/gpusim/report/code_profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/text/printer.hpp"
#include "isa/support/rounding.hpp"
#include "sim/exec/code.hpp"
#include "tools/gpusim/report/source_lines.hpp"
#include "tools/gpusim/report/spill_code.hpp"

namespace gpusim::report {
namespace {

constexpr std::size_t kLongestLine = 160;

struct Line {
  std::string place;
  std::string text;
  int live = 0;
  int spills = 0;  // instructions that store to memory or reload from it
  int moves = 0;   // instructions that move a spilled value between registers
  sim::PhaseCycles cycles{};

  void absorb(const Line& other) {
    live = std::max(live, other.live);
    spills += other.spills;
    moves += other.moves;
    std::ranges::transform(cycles, other.cycles, cycles.begin(), std::plus{});
  }
};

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
    row.add("live", line.live).add("spills", line.spills).add("moves", line.moves).add("cycles", cycles);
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
    const std::optional<SpillKind> kind = spill_kind(function, instruction);
    Line line{place(program, location), isa::print_instruction(program, function, instruction),
              instruction.live[index_of(isa::Bank::Vector)].value_or(0), kind == SpillKind::Memory ? 1 : 0,
              kind == SpillKind::Registers ? 1 : 0};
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
  return Record()
      .add("listing", rows_of(listing, most_rows))
      .add("source", rows_of(source, most_rows))
      .add("missing_sources", sources.missing());
}

}  // namespace gpusim::report
