#include "tools/gpusim/report/explanation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "isa/front/text/printer.hpp"
#include "isa/ir/imported.hpp"
#include "isa/support/symbol_names.hpp"
#include "tools/gpusim/report/source_lines.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

// Indexed by SpillRoute.
constexpr auto kRouteNames = std::to_array<std::string_view>(
    {"recomputed", "vector register", "vector lane", "AGPR", "shared memory", "scratch"});

std::string_view route_of(const sim::SpillCost& cost) {
  return kRouteNames[static_cast<std::size_t>(cost.spilled->route)];
}
std::string name_of(const isa::Value& value) { return value.name.empty() ? "(temporary)" : value.name; }

std::string spilled_names(const isa::Function& function, const isa::Instruction& instruction) {
  std::vector<std::string> names;
  for (const std::uint32_t entry : instruction.spills)
    names.push_back(printable(name_of(function.spills[entry].value)));
  return names.empty() ? "" : fmt::format("    <- {}", fmt::join(names, ", "));
}

void list_function(const isa::Program& program, const isa::Function& function, SourceLines& sources, std::string& out) {
  std::vector<int> banks;
  for (int bank = 0; bank < isa::kBankCount; ++bank) {
    if (program.functions[0].resources.registers[bank] != 0) banks.push_back(bank);
  }
  out += fmt::format("\nListing of {}, with the registers live after each instruction\n",
                     printable(plain_name(function.name)));
  for (const int bank : banks) out += fmt::format("{:>4}", letter_of(static_cast<isa::Bank>(bank)));
  out += '\n';
  const std::string margin(4 * banks.size(), ' ');
  isa::SourceLocation location;
  for (const isa::BlockId id : function.blocks.ids()) {
    const isa::Block& block = function.blocks[id];
    if (!program.imported) out += fmt::format("{}  L{}:\n", margin, index_of(id));
    for (const isa::Instruction& instruction : block.instructions) {
      if (instruction.opcode == isa::Opcode::Jump && is_fall_through(function, id)) break;
      if (instruction.location.line != 0 &&
          !on_one_line(std::exchange(location, instruction.location), instruction.location)) {
        out += fmt::format("{}    # {}  {}\n", margin, place(program, location), printable(sources.at(location)));
      }
      for (const int bank : banks) out += fmt::format("{:4}", instruction.live[bank].value_or(0));
      out += instruction.imported ? fmt::format("  {:04x}  ", instruction.imported->offset) : "    ";
      out += printable(print_instruction(program, function, instruction));
      if (!instruction.imported && is_terminator(instruction) && !block.successors.empty())
        out += fmt::format("{} L{}", instruction.sources.empty() ? "" : ",", index_of(block.successors[0]));
      out += spilled_names(function, instruction) + '\n';
    }
  }
}

}  // namespace

std::string listing_text(const isa::Program& program) {
  SourceLines sources(program);
  std::string out;
  for (const isa::Function& function : program.functions) list_function(program, function, sources, out);
  return out;
}

std::vector<Record> instruction_records(const isa::Program& program, const sim::Timing* timing) {
  std::vector<Record> records;
  for (const sim::CodeOrigin& origin : sim::code_origins(program)) {
    const isa::Instruction& instruction = *origin.instruction;
    Record record;
    if (instruction.imported) record.add("offset", instruction.imported->offset);
    record.add("text", print_instruction(program, program.functions[origin.function], instruction))
        .add("at", place(program, instruction.location))
        .add("live", instruction.live[index_of(isa::Bank::Vector)].value_or(0));
    if (timing != nullptr) record.add("executed", timing->counters.instructions.at(records.size()).executions);
    records.push_back(std::move(record));
  }
  return records;
}

std::string peak_text(const isa::Program& program, const isa::Peak& peak) {
  constexpr std::size_t kNamesShown = 6;
  SourceLines sources(program);
  Table table("lrll");
  table.add({"defined at", "words", "values", "source"});
  for (auto first = peak.values.begin(); first != peak.values.end();) {
    const auto end = std::find_if(first, peak.values.end(), [&](const isa::Value& value) {
      return !on_one_line(value.location, first->location);
    });
    std::vector<std::string> names;
    std::transform(first, end, std::back_inserter(names),
                   [](const isa::Value& value) { return printable(name_of(value)); });
    names.erase(std::unique(names.begin(), names.end()), names.end());
    if (names.size() > kNamesShown) names.erase(names.begin() + kNamesShown - 1, names.end() - 1)[-1] = "...";
    table.add({place(program, first->location), std::to_string(end - first), fmt::format("{}", fmt::join(names, " ")),
               printable(sources.at(first->location))});
    first = end;
  }
  return fmt::format("\n{}, {} vector registers are live at {}\n{}",
                     program.imported ? "At the most" : "Before spilling", peak.values.size(),
                     place(program, peak.location), table.str("  "));
}

Record peak_record(const isa::Program& program, const isa::Peak& peak) {
  std::vector<Record> values;
  for (const isa::Value& value : peak.values)
    values.emplace_back().add("name", value.name).add("defined_at", place(program, value.location));
  return Record().add("at", place(program, peak.location)).add("registers", peak.values.size()).add("values", values);
}

std::string spills_text(const isa::Program& program, std::span<const sim::SpillCost> costs, const sim::Timing* timing) {
  if (costs.empty()) return "\nNothing is spilled.\n";
  const bool is_timed = timing != nullptr && timing->counters.all_wave_cycles() != sim::Cycles(0);
  Table table("llllrrrrrr");
  std::vector<std::string> header{"value", "bank", "defined at", "route", "loop depth", "stores", "reloads"};
  if (is_timed) header.insert(header.end(), {"executed", "wave-cycles lost", "of all"});
  table.add(header);
  for (const sim::SpillCost& cost : costs) {
    const isa::Value& value = cost.spilled->value;
    std::vector<std::string> row{
        printable(name_of(value)),   std::string(1, letter_of(value.bank)),    place(program, value.location),
        std::string(route_of(cost)), std::to_string(cost.spilled->loop_depth), std::to_string(cost.stores),
        std::to_string(cost.reloads)};
    if (is_timed)
      row.insert(row.end(), {rough_count(cost.executed), rough_count(std::llround(cost.wave_cycles)),
                             percent(cost.wave_cycles / timing->counters.all_wave_cycles().real())});
    table.add(row);
  }
  return "\nValues that leave their registers, the costliest first\n" + table.str("  ");
}

std::vector<Record> spill_records(const isa::Program& program, std::span<const sim::SpillCost> costs,
                                  const sim::Timing* timing) {
  std::vector<Record> records;
  for (const sim::SpillCost& cost : costs) {
    const isa::Value& value = cost.spilled->value;
    Record& record = records.emplace_back();
    record.add("name", value.name)
        .add("function", program.functions[cost.function].name)
        .add("bank", std::string(1, letter_of(value.bank)))
        .add("defined_at", place(program, value.location));
    record.add("route", route_of(cost))
        .add("loop_depth", cost.spilled->loop_depth)
        .add("stores", cost.stores)
        .add("reloads", cost.reloads);
    if (timing != nullptr)
      record.add("executed", cost.executed).add("wave_cycles_lost", std::llround(cost.wave_cycles));
  }
  return records;
}

std::string mechanisms_text(const isa::Mechanisms& mechanisms) {
  Table table("lll");
  for (const isa::Switch& entry : isa::kSwitches)
    table.add({std::string(entry.name), mechanisms.*entry.field ? "on" : "off", std::string(entry.meaning)});
  return "\nMechanisms, for --enable and --disable\n" + table.str("  ");
}

}  // namespace gpusim::report
