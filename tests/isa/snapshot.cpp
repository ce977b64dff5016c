#include "tests/isa/snapshot.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "isa/compile.hpp"
#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa::testing {
namespace {

Target small_gpu(const std::string& name, int wave_size) {
  Target target;
  target.name = name;
  target.wave_size = wave_size;
  target.vector = {.registers = 256, .granule = 8, .max_per_wave = 128};
  target.shared = {.bytes = 1 << 16, .max_per_block = 1 << 16};
  target.slots.waves_per_simd = 8;
  target.costs[static_cast<std::size_t>(CostClass::Global)].pipe = Pipe::Memory;
  target.costs[static_cast<std::size_t>(CostClass::Shared)].pipe = Pipe::Shared;
  return target;
}

// Gives each value a name of its own, in the order of appearance. "$$" marks where the printer will append its index.
void rename_in_order(Function& function) {
  ValueMap<bool> is_named(function);
  std::map<std::string, int> counts;
  const auto rename = [&](ValueId value) {
    if (std::exchange(is_named[value], true)) return;
    std::string& name = value_of(function, value).name;
    std::erase_if(name, [](char c) { return c == '[' || c == ']' || c == '+'; });
    if (name.empty()) name = "t";
    if (const int count = ++counts[name]; count > 1) name += std::to_string(count);
    name += "$$";
  };
  for_each_instruction(function, [&](const Instruction& instruction) {
    for_each_written(instruction, rename);
    for_each_read(instruction, rename);
  });
}

}  // namespace

const Target& guarded_gpu() {
  static const Target target = small_gpu("guarded", 32);
  return target;
}

const Target& scalar_gpu() {
  static const Target target = [] {
    Target made = small_gpu("scalar", 64);
    made.vector.agpr_file = AgprFile::Split;
    made.vector.max_agprs = 128;
    made.scalar.max_per_wave = 64;
    made.traits = {.inline_immediates = 64,
                   .scalar_unit = ScalarUnit::Full,
                   .dependencies = Dependencies::WaitCounters,
                   .predicate_registers = 0,
                   .convergence_registers = 0,
                   .tuple_alignment = 1,
                   .spill_words = 1,
                   .scratch_scalars = 2,
                   .constant_operands = false,
                   .has_logic3 = false,
                   .predication = false,
                   .matrix_in_vectors = false};
    return made;
  }();
  return target;
}

Program parse(std::string_view text) {
  const bool is_body = text.find("kernel ") == std::string_view::npos;
  return parse_isa(is_body ? "kernel k() {" + std::string(text) + "\n}" : std::string(text), "k.isa").program;
}

std::string Snapshot::code() const {
  Function renamed = program.functions[index];
  rename_in_order(renamed);
  for_each_instruction(renamed, [](Instruction& instruction) { instruction.location = {}; });
  std::string text = print_function(program, renamed);
  for (std::size_t mark = text.find("$$."); mark != std::string::npos; mark = text.find("$$.", mark))
    text.erase(mark, text.find_first_not_of("0123456789", mark + 3) - mark);
  const std::size_t body = text.find('\n');
  return lines(text.substr(body, text.rfind('}') - body));
}

Snapshot after(std::string_view pass, std::string_view text, const Target& target, CompileOptions options,
               std::string_view function) {
  std::optional<Snapshot> snapshot;
  options.check = true;
  options.after_pass = [&](std::string_view done, const Program& program, const Function& seen) {
    if (done == pass && seen.name == function)
      snapshot = Snapshot{program, static_cast<std::size_t>(&seen - program.functions.data())};
  };
  compile(parse(text), target, options);
  if (!snapshot) throw std::logic_error("the pass " + std::string(pass) + " did not run on " + std::string(function));
  return *snapshot;
}

std::string lines(std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::string joined;
  for (std::string line; std::getline(stream >> std::ws, line);) joined += line + '\n';
  return joined;
}

ValueId value_named(const Function& function, std::string_view name) {
  for (const ValueId value : value_ids(function).reversed()) {
    if (value_of(function, value).name == name) return value;
  }
  throw std::logic_error("there is no value " + std::string(name));
}

}  // namespace gpusim::isa::testing
