#include "tests/support/random/ptx_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "isa/ir/values.hpp"

namespace gpusim::test {
namespace {

using namespace isa;

// Arguments and results each travel in one array, 8 bytes to a value.
constexpr std::string_view kPrototype = "(.param .align 8 .b8 results[128]) {}(.param .align 8 .b8 arguments[160])";

std::string ptx_type(Type type) {
  std::string name(name_of(type));
  if (name[0] == 'i') name[0] = 's';
  return name;
}

std::string register_type(Width width) {
  return width == Width::Predicate ? "pred" : width == Width::Pair ? "b64" : "b32";
}

class FunctionWriter {
 public:
  FunctionWriter(const Program& program, const Function& function) : program_(program), function_(function) {}

  std::string run() {
    for (std::size_t index = 0; index < function_.values.size(); ++index)
      line(".reg .{0} %v{1}; mov.{0} %v{1}, 0;", register_type(function_.values[index].width), index);
    line(".reg .b32 %members; .local .align 16 .b8 array[16];");
    for (const BlockId id : function_.blocks.ids()) {
      line("L{}:", index_of(id));
      for (const Instruction& instruction : function_.blocks[id].instructions) write(instruction, id);
    }
    const std::string head = function_.is_kernel ? ".visible .entry test(.param .u32 seed, .param .u64 out)"
                                                 : ".func " + fmt::format(kPrototype, function_.name);
    return head + " {\n" + text_ + "}\n";
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> pattern, Values&&... values) {
    text_ += fmt::format(pattern, std::forward<Values>(values)...) + "\n";
  }

  std::string fresh(std::string_view type) {
    line(".reg .{} %t{};", type, ++temporaries_);
    return fmt::format("%t{}", temporaries_);
  }

  // Always a plain register, so that every instruction may take it.
  std::string in_register(const Operand& operand, Type type = Type::None) {
    const std::string kind = register_type(operand.width);
    std::string name = fmt::format("%v{}", operand.index);
    if (!operand.is_value()) {
      name = fresh(kind);
      line("mov.{} {}, {};", kind, name,
           operand.kind == OperandKind::Special    ? "%tid.x"
           : operand.kind == OperandKind::Function ? program_.functions[operand.index].name
           : operand.kind == OperandKind::Variable ? fmt::format("array+{}", operand.bits)
                                                   : std::to_string(operand.bits));
    }
    const auto apply = [&](const std::string& operation) {
      const std::string source = std::exchange(name, fresh(kind));
      line("{} {}, {};", operation, name, source);
    };
    if (operand.absolute) apply("abs." + ptx_type(type));
    if (operand.negate) apply(operand.width == Width::Predicate ? "not.pred" : "neg." + ptx_type(type));
    return name;
  }

  void write(const Instruction& instruction, BlockId block) {
    std::vector<std::string> a, d;
    for (const Operand& source : instruction.sources) a.push_back(in_register(source, instruction.type));
    for (const Operand& result : instruction.results) d.push_back(fmt::format("%v{}", result.index));
    const int skip = ++temporaries_;
    if (!instruction.guard.is_none()) line("@!{} bra skip{};", in_register(instruction.guard), skip);
    if (is_terminator(instruction) || instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Arguments) {
      write_control(instruction, block, d, a);
    } else if (has_address(instruction.opcode)) {
      write_access(instruction, d, a);
    } else if (effect_of(instruction) == Effect::CrossLane) {
      write_cross_lane(instruction, block, d, a);
    } else {
      write_arithmetic(instruction, d, a);
    }
    line("skip{}:", skip);
  }

  using Names = std::vector<std::string>;

  void write_arithmetic(const Instruction& one, const Names& d, const Names& a) {
    const std::string type = ptx_type(one.type), kind = register_type(one.results[0].width), name(name_of(one.opcode));
    const auto plain = [&](const std::string& operation) { line("{} {}, {};", operation, d[0], fmt::join(a, ", ")); };
    if (one.type == Type::U16) return line("add.u32 {0}, {1}, {2}; and.b32 {0}, {0}, 65535;", d[0], a[0], a[1]);
    switch (one.opcode) {
      case Opcode::Mov:
      case Opcode::And:
      case Opcode::Or:
      case Opcode::Xor:
      case Opcode::Not:
      case Opcode::ShiftLeft: return plain(name + "." + kind);
      case Opcode::Mul:
      case Opcode::Mad: return plain(is_float(one.type) ? "fma.rn." + type : name + ".lo." + type);
      case Opcode::MadWide: return plain("mad.wide." + type);
      case Opcode::Convert: return plain("cvt." + type + "." + ptx_type(one.source_type));
      case Opcode::Select: return line("selp.{} {}, {}, {}, {};", kind, d[0], a[1], a[2], a[0]);
      case Opcode::Pack: return line("mov.b64 {}, {{{}, {}}};", d[0], a[0], a[1]);
      case Opcode::Unpack: return line("mov.b64 {{{}, {}}}, {};", d[0], d[1], a[0]);
      case Opcode::Compare:
        return plain(fmt::format("setp.{}{}.{}", name_of(one.mode), a.size() > 2 ? ".and" : "", type));
      case Opcode::AddCarry:
        return line(
            "selp.b32 {0}, -1, 0, {5}; add.cc.u32 {0}, {0}, 1; addc.cc.u32 {1}, {3}, {4}; addc.u32 {0}, 0, 0; "
            "setp.ne.u32 {2}, {0}, 0;",
            fresh("b32"), d[0], d[1], a[0], a[1], a[2]);
      case Opcode::Div:
      case Opcode::Rem: {
        // PTX leaves division by zero open.
        const std::string by_zero = fresh("pred");
        return line("setp.eq.u32 {0}, {3}, 0; @!{0} {4}.{5} {1}, {2}, {3}; @{0} mov.b32 {1}, -1;", by_zero, d[0], a[0],
                    a[1], name, type);
      }
      default: return plain(name + (one.opcode == Opcode::Add && is_float(one.type) ? ".rn." : ".") + type);
    }
  }

  void write_access(const Instruction& one, const Names& d, const Names& a) {
    if (one.space == Space::Param)
      return line("ld.param.{} {}, [{}];", register_type(one.results[0].width), d[0],
                  one.results[0].words() == 2 ? "out" : "seed");
    const Names values = one.opcode == Opcode::Load ? d : Names(a.begin() + 1, a.end());
    const std::string suffix = fmt::format(
        "{}{}.{}", name_of(one.space), values.size() > 1 ? fmt::format(".v{}", values.size()) : "", ptx_type(one.type));
    const std::string address = fmt::format("[{}+{}]", a[0], one.offset);
    if (one.opcode == Opcode::Atomic) return line("atom.global.add.u32 {}, {}, {};", d[0], address, a[1]);
    if (one.opcode == Opcode::Load) return line("ld.{} {{{}}}, {};", suffix, fmt::join(values, ", "), address);
    line("st.{} {}, {{{}}};", suffix, address, fmt::join(values, ", "));
  }

  // The generator puts these where all live lanes are together, or first under an `if` on one of its predicates.
  bool begins_with_vote(BlockId block) const {
    const auto leads_here = [&](const Block& other) { return std::ranges::count(other.successors, block) != 0; };
    const auto from = std::ranges::find_if(function_.blocks, leads_here);
    if (std::ranges::count_if(function_.blocks, leads_here) != 1 || from->successors.size() != 2) return false;
    const Operand& condition = from->instructions.back().sources[0];
    return effect_of(function_.blocks[block].instructions[0]) == Effect::CrossLane &&
           function_.values[condition.index].name.starts_with('p');
  }

  // PTX leaves open what an absent lane gives, and our ISA says zero.
  void write_shuffle(bool by_xor, const std::string& result, const Names& a, std::string_view members) {
    const std::string from = fresh("b32"), present = fresh("b32"), holds = fresh("pred");
    line("mov.u32 {0}, {1}; xor.b32 {0}, {0}, {2}; and.b32 {0}, {0}, 31;", from, by_xor ? "%laneid" : "0", a[1]);
    line("mov.pred {0}, 1; vote.sync.ballot.b32 {1}, {0}, {2}; bfe.u32 {1}, {1}, {3}, 1;", holds, present, members,
         from);
    line("shfl.sync.{}.b32 {}, {}, {}, 31, {};", by_xor ? "bfly" : "idx", result, a[0], a[1], members);
    line("mul.lo.u32 {0}, {0}, {1};", result, present);
  }

  void write_cross_lane(const Instruction& one, BlockId block, const Names& d, const Names& a) {
    const std::string_view members =
        &one == function_.blocks[block].instructions.data() && begins_with_vote(block) ? "%members" : "-1";
    switch (one.opcode) {
      case Opcode::Shuffle: return write_shuffle(one.mode == Mode::Xor, d[0], a, members);
      case Opcode::Ballot: return line("vote.sync.ballot.b32 {}, {}, {};", d[0], a[0], members);
      case Opcode::Vote: return line("vote.sync.any.pred {}, {}, {};", d[0], a[0], members);
      default: return line("redux.sync.add.u32 {}, {}, {};", d[0], a[0], members);
    }
  }

  void store_values(std::string_view array, std::span<const Operand> operands, std::span<const std::string> names) {
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const bool is_predicate = operands[index].width == Width::Predicate;
      const std::string value = is_predicate ? fresh("b32") : names[index];
      if (is_predicate) line("selp.b32 {}, 1, 0, {};", value, names[index]);
      line("st.param.b{} [{}+{}], {};", 32 * operands[index].words(), array, 8 * index, value);
    }
  }

  void load_values(std::string_view array, std::span<const Operand> operands, const Names& names) {
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const bool is_predicate = operands[index].width == Width::Predicate;
      const std::string value = is_predicate ? fresh("b32") : names[index];
      line("ld.param.b{} {}, [{}+{}];", 32 * operands[index].words(), value, array, 8 * index);
      if (is_predicate) line("setp.ne.u32 {}, {}, 0;", names[index], value);
    }
  }

  void write_call(const Instruction& one, const Names& d, const Names& a) {
    line("{{ .param .align 8 .b8 given[160]; .param .align 8 .b8 taken[128];");
    store_values("given", std::span(one.sources).subspan(1), std::span(a).subspan(1));
    if (is_direct_call(one)) {
      line("call (taken), {}, (given);", program_.functions[one.sources[0].index].name);
    } else {
      line(
          "kind{0}: .callprototype (.param .align 8 .b8 _[128]) _ (.param .align 8 .b8 _[160]); call (taken), {1}, "
          "(given), kind{0};",
          ++temporaries_, a[0]);
    }
    load_values("taken", one.results, d);
    line("}}");
  }

  void write_control(const Instruction& one, BlockId block, const Names& d, const Names& a) {
    const EdgeList& next = function_.blocks[block].successors;
    switch (one.opcode) {
      case Opcode::Arguments: return load_values("arguments", one.results, d);
      case Opcode::Call: return write_call(one, d, a);
      case Opcode::Jump: return line("bra L{};", index_of(next[0]));
      case Opcode::Branch:
        for (const int side : {0, 1}) {
          if (begins_with_vote(next[side]))
            line("vote.sync.ballot.b32 %members, {}{}, -1;", side == 0 ? "" : "!", a[0]);
        }
        return line("@{} bra L{}; bra L{};", a[0], index_of(next[0]), index_of(next[1]));
      case Opcode::Return: store_values("results", one.sources, a); return line("ret;");
      default: return line("exit;");
    }
  }

  const Program& program_;
  const Function& function_;
  std::string text_;
  int temporaries_ = 0;
};

}  // namespace

std::string write_ptx(const isa::Program& parsed) {
  std::string text = ".version 8.0\n.target sm_80\n.address_size 64\n";
  for (const isa::Function& function : parsed.functions) {
    if (!function.is_kernel) text += ".func " + fmt::format(kPrototype, function.name) + ";\n";
  }
  for (const isa::Function& function : parsed.functions) text += FunctionWriter(parsed, function).run();
  return text;
}

}  // namespace gpusim::test
