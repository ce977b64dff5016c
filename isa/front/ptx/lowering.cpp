#include "isa/front/ptx/lowering.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "isa/front/ptx/declarations.hpp"
#include "isa/front/ptx/special_registers.hpp"
#include "isa/ir/async_operands.hpp"
#include "isa/ir/tuples.hpp"
#include "isa/ir/verify.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::ptx {
namespace {

std::string_view describe(Width width) {
  return width == Width::Predicate ? "a predicate" : width == Width::Pair ? "64 bits" : "at most 32 bits";
}

}  // namespace

Type bits_type(Type type) { return isa::bits_type(width_of(type)); }

Operands joined(Operands operands) {
  join_all(operands);
  return operands;
}

Lowering::Lowering(FunctionContext& context, const Statement& statement) : context_(context), statement_(statement) {
  for (std::string_view rest = statement.text; !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find('.'));
    suffixes_.push_back(part);
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
  }
  name_ = suffixes_.front();
  suffixes_.erase(suffixes_.begin());
  if (statement.guard) guard_ = source(*statement.guard, Type::Pred);
}

bool Lowering::has(std::string_view suffix) const { return std::ranges::find(suffixes_, suffix) != suffixes_.end(); }
bool Lowering::take(std::string_view suffix) { return !take_any({suffix}).empty(); }

std::string_view Lowering::take_any(Names choices) {
  const auto found = std::ranges::find_first_of(suffixes_, choices);
  if (found == suffixes_.end()) return {};
  const std::string_view suffix = *found;
  suffixes_.erase(found);
  return suffix;
}

std::string_view Lowering::require_any(Names choices) {
  const std::string_view suffix = take_any(choices);
  if (suffix.empty()) throw Unsupported(fmt::format("needs one of .{}", fmt::join(choices, ", .")));
  return suffix;
}

Type Lowering::take_type() {
  for (const std::string_view suffix : suffixes_) {
    if (const auto type = find_ptx_type(suffix)) {
      take(suffix);
      return *type;
    }
  }
  throw Unsupported("lacks a type that gpusim has, such as .s32, .u64, .f16 or .f32");
}

Rounding Lowering::take_rounding() {
  return find_name<Rounding>(kRoundingNames, take_any({"rn", "rz", "rm", "rp", "rna"})).value_or(Rounding::Default);
}

Flags Lowering::take_flags() {
  Flags flags;
  if (take("ftz")) flags.set(Flag::FlushToZero);
  if (take("sat")) flags.set(Flag::Saturate);
  if (take("relu")) flags.set(Flag::Relu);
  if (take("NaN")) flags.set(Flag::PropagateNan);
  if (take("satfinite")) flags.set(Flag::Finite);
  if (take("approx") || take("full")) flags.set(Flag::Approximate);
  return flags;
}

Mode Lowering::take_mode(std::initializer_list<std::pair<std::string_view, Mode>> spellings) {
  std::string choices;
  for (const auto& [spelling, mode] : spellings) {
    if (take(spelling)) return mode;
    choices += fmt::format(" .{}", spelling);
  }
  throw Unsupported("needs one of" + choices);
}

void Lowering::refuse(const Term& at, std::string_view message) const {
  context_.module().source().refuse(at.position, message);
}

const Term& Lowering::term(std::size_t index) {
  if (index >= size()) {
    refuse({.position = statement_.position},
           fmt::format("'{}' needs at least {} operands, not {}", statement_.text, index + 1, size()));
  }
  operands_used_ = std::max(operands_used_, index + 1);
  return statement_.operands[index];
}

std::vector<Term> Lowering::elements(const Term& term) {
  if (term.kind == Term::Kind::Vector) return term.items;
  const Declaration* declared = context_.find(term.name).declaration;
  if (declared == nullptr || declared->space != Space::None || declared->components == 1) return {term};
  std::vector<Term> members(declared->components, term);
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i].kind = Term::Kind::Element;
    members[i].constant.bits = i;
  }
  return members;
}

std::vector<Term> Lowering::elements(const Term& term, std::size_t count) {
  std::vector<Term> members = elements(term);
  if (members.size() != count) refuse(term, fmt::format("expected {} registers here, not {}", count, members.size()));
  return members;
}

std::pair<Term, Term> Lowering::sides(const Term& term) {
  if (term.kind == Term::Kind::Pair) return {term.items[0], term.items[1]};
  return {term, {.name = "_"}};
}

// None if the term does not name a register.
Operand Lowering::find_register(const Term& term) {
  const std::size_t dot = term.name.find('.');
  const Binding binding = context_.find(term.name.substr(0, dot));
  if (binding.declaration == nullptr || binding.declaration->space != Space::None) return {};
  const std::uint32_t components = binding.declaration->components;
  std::size_t component = term.kind == Term::Kind::Element ? term.constant.bits : components == 1 ? 0 : components;
  if (dot != std::string_view::npos)
    component = components == 1 ? components : find_component(term.name.substr(dot)).value_or(components);
  if (component >= components) refuse(term, "expected a scalar register, or a member of a vector one such as v.x");
  return context_.register_of(binding, component);
}

// PTX lets a register be wider than its type only in cvt, and as the data or address of an access.
const Term& Lowering::checked_term(std::size_t index, Type type) {
  const Term& found = term(index);
  if (name_ != "cvt" && width_of(type) == Width::Word && find_register(found).width == Width::Pair) {
    refuse(found, fmt::format("'{}' holds {}, but this operand is {}", found.name, describe(Width::Pair),
                              describe(Width::Word)));
  }
  return found;
}

Operand Lowering::named(const Term& term) {
  if (term.name.empty()) refuse(term, "expected a register or a number");
  if (const Operand found = find_register(term); !found.is_none()) {
    if (term.kind == Term::Kind::Element || term.constant.bits == 0) return found;
    const Type type = found.width == Width::Pair ? Type::U64 : Type::U32;
    return compute(Opcode::Add, type, {found, constant(type, term.constant.bits)});
  }
  if (const Declaration* variable = context_.find(term.name).declaration) {
    if (variable->type == Type::None) throw Unsupported("uses a texture reference; gpusim has texture objects only");
    const std::uint64_t offset = term.constant.bits * (term.kind == Term::Kind::Element ? bytes_of(variable->type) : 1);
    if (const auto start = context_.kernel_offset(*variable)) return word(*start + offset);
    if (variable->space == Space::Param && !context_.parameters_in_frame().contains(variable)) {
      refuse(term, "this parameter has no address; use ld.param or st.param");
    }
    const Operand address = context_.module().address_of(*variable, offset);
    // As on a GPU, the address then means the same in whichever block it is handed to.
    if (variable->space != Space::Shared || !context_.module().maps_addresses()) return address;
    return compute({Opcode::MapShared}, {address, special_register(*this, "%cluster_ctarank")});
  }
  if (const auto function = context_.module().find_function(term.name)) return Operand::function(*function);
  const Operand special = special_register(*this, term.name);
  if (!special.is_none()) return special;
  const std::string lower = lower_case(term.name);
  if (!special_register(*this, lower).is_none()) context_.module().source().refuse_case(term.position, lower);
  context_.refuse_undeclared(term);
}

// A float instruction may be lowered to integer operations on its operands' bits, so `type` alone does not say whether
// PTX takes a float here.
Operand Lowering::literal(const Term& term, Type type) const {
  if (term.constant.kind == Constant::Kind::Double && is_arithmetic_integer(type)) {
    const std::optional<Type> last_type = find_ptx_type(statement_.text.substr(statement_.text.rfind('.') + 1));
    if (!last_type || is_integer(*last_type))
      refuse(term, fmt::format("'{}' takes a whole number here{}", statement_.text, integer_hint(term.constant)));
  }
  return constant(type, term.constant.as(type));
}

Operand Lowering::source(const Term& term, Type type) {
  if (term.kind == Term::Kind::Constant) return literal(term, type);
  if (term.kind == Term::Kind::Vector && term.items.size() == 1) return source(term.items[0], type);
  if (term.negated || (term.inverted && type != Type::Pred)) refuse(term, "this operand takes no sign");
  const Operand operand = named(term);
  const Width wanted = width_of(type);
  if (operand.width == wanted) return term.inverted ? inverted(operand) : operand;
  if (operand.width == Width::Pair && wanted == Width::Word) return convert(Type::U32, Type::U64, operand);
  if (wanted == Width::Pair && !operand.is_value()) return convert(Type::U64, Type::U32, operand);
  refuse(term,
         fmt::format("'{}' holds {}, but this operand is {}", term.name, describe(operand.width), describe(wanted)));
}

Operands Lowering::sources(std::size_t first, std::size_t count, Type type) {
  Operands operands;
  for (std::size_t i = 0; i < count; ++i) operands.push_back(source(first + i, type));
  return operands;
}

std::uint64_t Lowering::immediate(std::size_t index) {
  if (term(index).kind != Term::Kind::Constant) refuse(term(index), "expected a number");
  const Constant& value = term(index).constant;
  if (value.is_real()) refuse(term(index), "expected a whole number" + integer_hint(value));
  return value.bits;
}

Operand Lowering::result(const Term& term, Type type) {
  if (term.is_sink()) return temporary(type);
  if (term.kind == Term::Kind::Vector && term.items.size() == 1) return result(term.items[0], type);
  const Operand operand = find_register(term);
  if (operand.is_none()) {
    named(term);
    refuse(term, "expected a register to write");
  }
  if (operand.width == width_of(type)) return operand;
  if (operand.width != Width::Pair || width_of(type) != Width::Word) {
    refuse(term, fmt::format("'{}' holds {}, but this result is {}", term.name, describe(operand.width),
                             describe(width_of(type))));
  }
  return widenings_.emplace_back(Widening{operand, temporary(type), type}).from;
}

void Lowering::append(Instruction instruction) {
  if (const auto problem = check_instruction(instruction, false)) throw Unsupported("has no such form: " + *problem);
  if (const std::optional<Fact> unit = unit_needed_by(instruction)) needs(*unit);
  context_.append(std::move(instruction));
}

void Lowering::needs(Fact unit) {
  std::vector<HardwareNeed>& known = context_.function().needs;
  const auto is_same = [&](const HardwareNeed& need) { return need.unit == unit && need.written == statement_.text; };
  if (std::ranges::any_of(known, is_same)) return;
  known.push_back(
      {unit, std::string(statement_.text), context_.module().location_of(statement_.origin, statement_.position)});
}

void Lowering::emit(const Operation& operation, ResultList results, SourceList sources, std::int32_t offset) {
  append({operation, offset, std::move(results), std::move(sources), guard_});
}

void Lowering::emit_result(const Operation& operation, SourceList sources) {
  emit(operation, {result(0, result_type({operation}, 0))}, std::move(sources));
}

void Lowering::assign(const Term& to, Type type, Operand value) {
  emit({Opcode::Mov, bits_type(type)}, {result(to, type)}, {value});
}

Operand Lowering::temporary(Type type) {
  const Operand fresh = context_.function().new_value(width_of(type));
  // A guarded write does not kill the old value, which would then be live around any enclosing loop.
  if (!guard_.is_none()) append(make_instruction({Opcode::Mov, bits_type(type)}, {fresh}, {constant(type, 0)}));
  return fresh;
}

Operand Lowering::compute(const Operation& operation, SourceList sources, std::int32_t offset) {
  const Type type = result_type({operation}, 0);
  if (info(operation.opcode).effect != Effect::Pure) {
    const Operand fresh = temporary(type);
    emit(operation, {fresh}, std::move(sources), offset);
    return fresh;
  }
  const Operand fresh = context_.function().new_value(width_of(type));
  append(make_instruction(operation, {fresh}, std::move(sources)));
  return fresh;
}

Operand Lowering::compare(Mode mode, Type type, Operand a, Operand b) {
  return compute({.opcode = Opcode::Compare, .type = type, .mode = mode}, {a, b});
}

Operand Lowering::select(Type type, Operand condition, Operand a, Operand b) {
  return compute(Opcode::Select, bits_type(type), {condition, a, b});
}

Operand Lowering::convert(Type to, Type from, Operand a, Flags flags) {
  return compute({.opcode = Opcode::Convert, .type = to, .source_type = from, .flags = flags}, {a});
}

std::pair<Operand, Operand> Lowering::unpack(Operand pair) {
  const Operands halves{context_.function().new_value(Width::Word), context_.function().new_value(Width::Word)};
  append(make_instruction({Opcode::Unpack}, halves, {pair}));
  return {halves[0], halves[1]};
}

void Lowering::branch_around() {
  if (guard_.is_none()) return;
  const BlockId body = context_.function().new_block();
  after_ = context_.function().new_block();
  context_.branch(std::exchange(guard_, {}), body, after_);
  context_.continue_in(body);
}

void Lowering::finish() {
  if (!suffixes_.empty()) {
    const std::vector<std::string> common{"global", "shared",  "local",  "const", "param", "volatile", "relaxed",
                                          "sync",   "aligned", "approx", "wide",  "ftz",   "sat"};
    const std::string hint = std::ranges::count(common, suffixes_[0]) == 0 ? near_miss(suffixes_[0], common) : "";
    throw Unsupported(fmt::format("has the suffix .{}, which gpusim does not have for it{}", suffixes_[0], hint));
  }
  if (operands_used_ < size()) {
    refuse(statement_.operands[operands_used_],
           fmt::format("'{}' takes {} operands, not {}", statement_.text, operands_used_, size()));
  }
  for (const Widening& widening : widenings_) {
    const bool extends = is_signed(widening.type);
    emit({Opcode::Convert, extends ? Type::I64 : Type::U64, extends ? Type::I32 : Type::U32}, {widening.to},
         {widening.from});
  }
  if (after_ != kNoBlock) context_.continue_in(after_);
}

}  // namespace gpusim::isa::ptx
