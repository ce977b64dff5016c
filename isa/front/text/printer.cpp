// Writes programs so that the parser reads them back.
#include "isa/front/text/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "isa/front/data_fields.hpp"
#include "isa/front/text/lexer.hpp"
#include "isa/ir/imported.hpp"
#include "isa/support/numbers.hpp"

namespace gpusim::isa {
namespace {

using text::quote;
using text::spell_name;

void append_item(std::string& list, std::string_view item) { (list += list.empty() ? "" : ", ") += item; }

template <class Real>
std::string print_real(Real value, std::uint64_t bits) {
  if (!std::isfinite(value)) return fmt::format("{:#x}", bits);
  // Reading goes through a double, which now and then rounds the shortest form of a float the other way.
  std::string text = fmt::format("{}", value);
  if (static_cast<Real>(parse_real(text).value_or(0)) != value) text = fmt::format("{}", static_cast<double>(value));
  const std::size_t exponent = std::min(text.find('e'), text.size());
  return text.find('.') == std::string::npos ? text.insert(exponent, ".0") : text;
}

std::string print_immediate(std::uint64_t bits, Type type) {
  if (type == Type::F32) return print_real(std::bit_cast<float>(static_cast<std::uint32_t>(bits)), bits);
  if (type == Type::F64) return print_real(std::bit_cast<double>(bits), bits);
  const int width = type == Type::None ? 64 : bits_of(type);
  if (width < 64) bits &= (std::uint64_t{1} << width) - 1;
  if (is_float(type)) return fmt::format("{:#x}", bits);
  const std::int64_t value =
      width >= 32 ? static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width) : static_cast<std::int64_t>(bits);
  return value > -65536 && value < 65536 ? fmt::format("{}", value) : fmt::format("{:#x}", bits);
}

std::string print_registers(Bank bank, std::uint32_t first, std::uint32_t count) {
  if (count == 1) return fmt::format("{}{}", letter_of(bank), first);
  return fmt::format("{}[{}:{}]", letter_of(bank), first, first + count - 1);
}

// A variable that is private to its file or function need not have a unique name.
std::string variable_name(const Program& program, std::uint32_t index) {
  const std::string& name = program.variables[index].name;
  const auto first = std::ranges::find(program.variables, name, &Variable::name);
  return spell_name(&*first == &program.variables[index] ? name : fmt::format("{}.{}", name, index));
}

class InstructionPrinter {
 public:
  InstructionPrinter(const Program& program, const Function& function) : program_(program), function_(function) {}

  std::string print(const Instruction& instruction) const {
    std::string line;
    if (!instruction.guard.is_none()) line += fmt::format("@{} ", operand(instruction.guard, Type::Pred));
    if (!instruction.results.empty()) line += list(instruction, instruction.results, 0, result_type) + " = ";
    line += mnemonic(instruction);
    std::string sources;
    if (is_spill_access(instruction.opcode)) sources = fmt::format("[{}]", instruction.offset);
    if (instruction.opcode == Opcode::Role) sources = quote(function_.roles[instruction.offset]);
    if (has_address(instruction.opcode)) sources = address(instruction);
    const std::string rest =
        list(instruction, instruction.sources, has_address(instruction.opcode) ? 1 : 0, source_type);
    if (!rest.empty()) append_item(sources, rest);
    if (!sources.empty()) line += " " + sources;
    if (!instruction.kept.empty()) line += "  # else " + list(instruction, instruction.kept, 0, result_type);
    return line;
  }

 private:
  std::string value(ValueId id) const {
    const Value& printed = function_.values[index_of(id)];
    std::string name = printed.name;
    std::erase_if(name, [](char c) { return c == '%' || c == ']'; });
    std::ranges::replace(name, '[', '_');
    const std::string spelled = spell_name(fmt::format("{}.{}", name.empty() ? "t" : name, index_of(id)));
    // These arise only between passes.
    if (printed.is_spill_slot) return spelled + "@slot";
    return printed.bank == Bank::Vector || printed.bank == Bank::Predicate ? spelled
                                                                           : spelled + '@' + letter_of(printed.bank);
  }

  std::string bare(const Operand& item, Type type) const {
    switch (item.kind) {
      case OperandKind::Value:
        return !item.is_split_pair() ? value(item.value())
                                     : fmt::format("({}, {})", value(item.value()), value(item.high()));
      case OperandKind::Register: return print_registers(item.bank, item.index, item.words());
      case OperandKind::Immediate: return print_immediate(item.bits, type);
      case OperandKind::Constant: return fmt::format("{}[{}]", name_of(item.space), item.bits);
      case OperandKind::Special: return fmt::format("%{}", name_of(item.special()));
      case OperandKind::Variable:
        return (program_.allocated ? "&" : "") + variable_name(program_, item.index) +
               (item.bits == 0 ? "" : " + " + print_immediate(item.bits, Type::I64));
      case OperandKind::Function: return "&" + spell_name(program_.functions[item.index].name);
      case OperandKind::Exec: return "exec";
      default: return "undefined";
    }
  }

  std::string operand(const Operand& item, Type type) const {
    std::string text = bare(item, type);
    if (item.absolute) text = "|" + text + "|";
    if (item.negate) text.insert(0, type == Type::Pred || item.width == Width::Predicate ? "!" : "-");
    const bool needs_type = type == Type::None && item.width != Width::Word && (item.is_value() || item.is_immediate());
    return needs_type ? text + (item.width == Width::Pair ? ":b64" : ":pred") : text;
  }

  std::string address(const Instruction& instruction) const {
    const Operand& base = instruction.sources[0];
    if (base.is_immediate()) {
      const std::int64_t start =
          base.width == Width::Pair ? static_cast<std::int64_t>(base.bits) : static_cast<std::int32_t>(base.bits);
      return fmt::format("[{}]", start + instruction.offset);
    }
    const std::string text = operand(base, source_type(instruction, 0));
    if (instruction.offset == 0) return fmt::format("[{}]", text);
    return fmt::format("[{} {} {}]", text, instruction.offset < 0 ? '-' : '+',
                       std::abs(std::int64_t{instruction.offset}));
  }

  static bool is_register_range(std::span<const Operand> tuple) {
    for (std::size_t i = 0; i < tuple.size(); ++i) {
      if (!tuple[i].is_register() || tuple[i].bank != tuple[0].bank ||
          tuple[i].index != tuple[0].index + i * tuple[0].words())
        return false;
    }
    return true;
  }

  std::string list(const Instruction& instruction, std::span<const Operand> operands, std::size_t first,
                   Type (*type_of)(const Instruction&, std::size_t)) const {
    std::string text;
    for (std::size_t end = first + 1; first < operands.size(); first = end++) {
      while (end < operands.size() && operands[end].joined) ++end;
      const auto tuple = operands.subspan(first, end - first);
      if (tuple.size() > 1 && is_register_range(tuple)) {
        append_item(text, print_registers(tuple[0].bank, tuple[0].index, tuple.size() * tuple[0].words()));
        continue;
      }
      std::string items;
      for (std::size_t i = first; i < end; ++i) append_item(items, operand(operands[i], type_of(instruction, i)));
      append_item(text, tuple.size() > 1 ? "{" + items + "}" : items);
    }
    return text;
  }

  const Program& program_;
  const Function& function_;
};

std::string print_dimensions(const Dim3& size) {
  if (size.z != 1) return fmt::format("{}, {}, {}", size.x, size.y, size.z);
  return size.y != 1 ? fmt::format("{}, {}", size.x, size.y) : fmt::format("{}", size.x);
}

std::string bracketed(const std::string& attributes) { return attributes.empty() ? "" : " [" + attributes + "]"; }

std::string print_header(const Function& function) {
  std::string parameters;
  for (const Parameter& parameter : function.parameters) {
    const std::string type =
        parameter.type == Type::None ? fmt::format("b8[{}]", parameter.bytes) : std::string(name_of(parameter.type));
    append_item(parameters, fmt::format("{}: {} @ {}", spell_name(parameter.name), type, parameter.offset));
  }
  std::string attributes;
  const auto add = [&](std::string_view key, std::uint32_t value) {
    if (value != 0) append_item(attributes, fmt::format("{} = {}", key, value));
  };
  const Directives& directives = function.directives;
  add("max_regs", directives.max_regs.value_or(0));
  add("max_threads", directives.max_threads.value_or(0));
  add("min_blocks", directives.min_blocks.value_or(0));
  add("min_waves", directives.min_waves.value_or(0));
  add("max_waves", directives.max_waves.value_or(0));
  add("wave_size", directives.wave_size.value_or(0));
  add("max_sgprs", directives.max_sgprs.value_or(0));
  if (directives.required_block)
    append_item(attributes, fmt::format("required_block = ({})", print_dimensions(*directives.required_block)));
  if (directives.required_cluster)
    append_item(attributes, fmt::format("required_cluster = ({})", print_dimensions(*directives.required_cluster)));
  add("max_cluster_blocks", directives.max_cluster_blocks.value_or(0));
  if (directives.needs_cluster) append_item(attributes, "needs_cluster");
  if (directives.spill_to_shared) append_item(attributes, "spill_to_shared");
  if (function.is_local) append_item(attributes, "private");
  if (function.is_weak) append_item(attributes, "weak");
  if (function.linkage.no_inline) append_item(attributes, "noinline");
  if (function.linkage.is_optimised) append_item(attributes, "optimised");
  if (function.address) append_item(attributes, fmt::format("address = {:#x}", *function.address));
  add("frame_bytes", function.resources.frame_bytes);
  add("array_bytes", function.resources.array_bytes);
  add("shared_bytes", function.resources.shared_bytes);
  add("shared_spill_bytes", function.resources.shared_spill_bytes);
  if (!function.is_kernel) return fmt::format("function {}{}", spell_name(function.name), bracketed(attributes));
  return fmt::format("kernel {}({}){}", spell_name(function.name), parameters, bracketed(attributes));
}

BlockMap<bool> labelled_blocks(const Function& function) {
  BlockMap<bool> labelled(function.blocks.size());
  for (const BlockId id : function.blocks.ids()) {
    const Block& block = function.blocks[id];
    for (std::size_t i = 0; i < block.successors.size(); ++i) {
      if (block.successors[i] != next_block(id) || i + 1 != block.successors.size())
        labelled[block.successors[i]] = true;
    }
  }
  return labelled;
}

void print_body(const Program& program, const Function& function, std::string& out) {
  const InstructionPrinter printer(program, function);
  const BlockMap<bool> labelled = labelled_blocks(function);
  std::optional<SourceLocation> location;
  for (const BlockId id : function.blocks.ids()) {
    const Block& block = function.blocks[id];
    if (labelled[id])
      out += fmt::format("L{}:{}\n", index_of(id), block.no_unroll && !program.allocated ? " nounroll" : "");
    for (const Instruction& instruction : block.instructions) {
      if (instruction.opcode == Opcode::Jump && is_fall_through(function, id)) break;
      if (instruction.location.line != 0 && !(location && on_one_line(instruction.location, *location)) &&
          !program.files.empty()) {
        const bool same_file = location && location->file == instruction.location.file;
        out += fmt::format(" line {}{}\n", instruction.location.line,
                           same_file ? "" : " " + quote(program.files[instruction.location.file]));
        location = instruction.location;
      }
      out += "    " + printer.print(instruction);
      if (instruction.opcode == Opcode::Jump) out += fmt::format(" L{}", index_of(block.successors[0]));
      if (instruction.opcode == Opcode::Branch) {
        out += fmt::format(", L{}", index_of(block.successors[0]));
        if (block.successors[1] != next_block(id)) out += fmt::format("\n    jump L{}", index_of(block.successors[1]));
      }
      out += '\n';
    }
  }
}

std::string print_variable(const Program& program, std::uint32_t index) {
  const Variable& variable = program.variables[index];
  std::string attributes = fmt::format("align = {}", variable.alignment);
  if (program.allocated) append_item(attributes, fmt::format("address = {:#x}", variable.address));
  if (variable.is_extern) append_item(attributes, "extern");
  if (variable.is_local) append_item(attributes, "private");
  if (variable.is_weak) append_item(attributes, "weak");
  std::string items;
  std::uint64_t end = variable.initial.size();
  for (const Relocation& relocation : variable.relocations) end = std::max(end, relocation.offset + 8);
  for (std::uint64_t at = 0; at < end;) {
    const auto relocation = std::ranges::find(variable.relocations, at, &Relocation::offset);
    if (at != 0) items += at % 32 == 0 ? ",\n    " : ", ";
    if (relocation == variable.relocations.end()) {
      items += std::to_string(at < variable.initial.size() ? variable.initial[at] : 0);
      ++at;
      continue;
    }
    const Operand& target = relocation->target;
    items += target.kind == OperandKind::Function
                 ? "&" + spell_name(program.functions[target.index].name)
                 : fmt::format("&{} + {}", variable_name(program, target.index), target.bits);
    at += 8;
  }
  return fmt::format("{} {}: b8[{}]{}{}\n", variable.space == Space::Constant ? "constant" : name_of(variable.space),
                     variable_name(program, index), variable.bytes, bracketed(attributes),
                     items.empty() ? "" : " = " + items);
}

std::string print_data(const DataSpec& data) {
  const auto spell = [](const WrittenField& field) {
    if (names_file(field.key)) return quote(std::filesystem::absolute(field.text).lexically_normal().string());
    const auto whole = parse_integer(field.text);
    const bool is_plain = (whole && std::to_string(static_cast<std::int64_t>(*whole)) == field.text) ||
                          spell_name(field.text) == field.text;
    return is_plain ? field.text : quote(field.text);
  };
  std::string type, count, value, others;
  for (const WrittenField& field : written_fields(data)) {
    if (field.key == "type") {
      type = ": " + spell(field);
    } else if (field.key == "count") {
      count = "[" + spell(field) + "]";
    } else if (field.key == "value") {
      value = " = " + spell(field);
    } else {
      others += fmt::format(", {} = {}", field.key, spell(field));
    }
  }
  return spell_name(data.name) + type + count + value + others;
}

std::string print_launch(const LaunchSpec& launch) {
  std::string out = launch.kernel.empty() ? "launch {\n" : fmt::format("launch {} {{\n", spell_name(launch.kernel));
  if (launch.grid) out += fmt::format("    grid {}\n", print_dimensions(*launch.grid));
  if (launch.block) out += fmt::format("    block {}\n", print_dimensions(*launch.block));
  if (launch.cluster) out += fmt::format("    cluster {}\n", print_dimensions(*launch.cluster));
  if (launch.shared_bytes != 0) out += fmt::format("    shared_bytes {}\n", launch.shared_bytes);
  for (const DataSpec& argument : launch.arguments) out += fmt::format("    {}\n", print_data(argument));
  for (const DataSpec& global : launch.globals) out += fmt::format("    global {}\n", print_data(global));
  for (const DataSpec& entry : launch.memory) out += fmt::format("    memory {}\n", print_data(entry));
  return out + "}\n";
}

}  // namespace

std::string print_instruction(const Program& program, const Function& function, const Instruction& instruction) {
  return instruction.imported ? instruction.imported->text : InstructionPrinter(program, function).print(instruction);
}

std::string print_function(const Program& program, const Function& function) {
  std::string out = print_header(function) + " {\n";
  print_body(program, function, out);
  return out + "}\n";
}

std::string print_isa(const Program& program, const std::optional<LaunchSpec>& launch) {
  std::string out = fmt::format("format {}\n", kIsaFormat);
  if (const auto& stamp = program.allocated) {
    out += fmt::format("allocated {} [wave_size = {}, max_regs = {}]\n", quote(stamp->arch), stamp->wave_size,
                       stamp->max_regs);
  }
  // Functions are numbered as they are first mentioned, and their addresses follow their numbers.
  if (program.functions.size() > 1) {
    for (const Function& function : program.functions) out += fmt::format("function {}\n", spell_name(function.name));
  }
  for (std::uint32_t index = 0; index < program.variables.size(); ++index) out += print_variable(program, index);
  if (launch) out += "\n" + print_launch(*launch);
  for (const Function& function : program.functions) {
    if (!function.blocks.empty()) out += "\n" + print_function(program, function);
  }
  return out;
}

}  // namespace gpusim::isa
