#include "isa/front/sass/translation.hpp"

#include <algorithm>

#include "isa/support/words.hpp"

namespace gpusim::isa::sass {
namespace {

Operand register_of(const Term& term, Width width) {
  switch (term.kind) {
    case TermKind::Register: return Operand::physical(Bank::Vector, term.index, width);
    case TermKind::Uniform: return Operand::physical(Bank::Scalar, term.index, width);
    case TermKind::Predicate: return Operand::physical(Bank::Predicate, term.index);
    case TermKind::UniformPredicate:
      return Operand::physical(Bank::Scalar, kFirstUniformPredicate + term.index, Width::Predicate);
    case TermKind::Barrier: return Operand::physical(Bank::Vector, kFirstBarrier + term.index);
    default: return {};
  }
}

void note_words(const Operand& operand, std::vector<Operand>& list) {
  if (operand.width != Width::Pair) return list.push_back(operand);
  list.insert(list.end(), {low(operand), high(operand)});
}

}  // namespace

Translation::Translation(Statement statement, std::uint64_t at, bool is_uniform, ConstantBanks& banks)
    : Steps(is_uniform),
      address(at),
      constants(banks),
      control(statement.control),
      statement_(std::move(statement)),
      words_read_(statement_.terms.size()),
      is_result_(statement_.terms.size()) {
  if (statement_.guard) guard_ = predicate(*statement_.guard);
}

bool Translation::take(std::string_view modifier) {
  const auto found = std::ranges::find(statement_.modifiers, modifier);
  if (found == statement_.modifiers.end()) return false;
  statement_.modifiers.erase(found);
  return true;
}

void Translation::ignore(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) take(modifier);
}

std::optional<Type> Translation::take_type() {
  for (const std::string& modifier : statement_.modifiers) {
    std::string name = lower_case(modifier);
    if (name.starts_with('s')) name[0] = 'i';
    if (const std::optional<Type> type = find_type(name); type && info(*type).kind != TypeKind::Bits) {
      take(std::string(modifier));
      return type;
    }
  }
  return std::nullopt;
}

Rounding Translation::take_rounding() {
  using enum Rounding;
  return take_one<Rounding>(
             {{"RZ", Zero}, {"TRUNC", Zero}, {"RM", Down}, {"FLOOR", Down}, {"RP", Up}, {"CEIL", Up}, {"RN", Nearest}})
      .value_or(Nearest);
}

Term& Translation::peek() {
  if (left() == 0) refuse();
  return statement_.terms[next_];
}

Term& Translation::next() {
  Term& term = peek();
  ++next_;
  return term;
}

Term* Translation::next_if(TermKind kind) {
  return left() > 0 && statement_.terms[next_].kind == kind ? &next() : nullptr;
}

Term* Translation::next_if_predicate() {
  return left() > 0 && statement_.terms[next_].is_predicate() ? &next() : nullptr;
}

Operand Translation::read_register(Bank bank, std::uint32_t index, Width width) {
  const Operand operand = Operand::physical(bank, index, width);
  note_words(operand, reads_);
  return operand;
}

Operand Translation::read_uniform(const Term& term, std::uint32_t skip, Width width) {
  if (term.base || term.bits != 0) refuse();
  return term.uniform ? read_register(Bank::Scalar, *term.uniform + skip, width) : Operand::immediate(0, width);
}

Operand Translation::read(Term& term, Width width) {
  if (term.negate || term.invert || term.absolute || term.is_predicate()) refuse();
  // An immediate has 32 bits, and its sign fills a pair.
  if (term.kind == TermKind::Number) return Operand::immediate(term.bits, width);
  if (term.kind == TermKind::Constant && !term.base && !term.uniform)
    return constants.read(*this, term.index, term.bits, width);
  if (term.is_zero()) return Operand::immediate(0, width);
  const Operand operand = register_of(term, width);
  if (operand.is_none()) refuse();
  words_read_[&term - statement_.terms.data()] = operand.words();
  return read_register(operand.bank, operand.index, width);
}

Operand Translation::real(Term& term, Type type) {
  const bool negate = std::exchange(term.negate, false), absolute = std::exchange(term.absolute, false);
  // Of an f64, the immediate is the high word.
  Operand operand =
      term.kind == TermKind::Number
          ? Operand::immediate(std::uint64_t{statement_.immediate} << (type == Type::F64 ? 32 : 0), width_of(type))
          : read(term, width_of(type));
  operand.negate = negate;
  operand.absolute = absolute;
  return operand;
}

Operand Translation::predicate(Term& term) {
  if (!term.is_predicate()) refuse();
  const Operand operand =
      term.is_zero() ? Operand::boolean(true) : reads_.emplace_back(register_of(term, Width::Predicate));
  return std::exchange(term.invert, false) ? inverted(operand) : operand;
}

std::vector<Operand> Translation::read_words(Term& first, int count) {
  std::vector<Operand> words{read(first)};
  if (count > 1 && !words[0].is_register() && !first.is_zero()) refuse();
  for (int index = 1; index < count; ++index)
    words.push_back(first.is_zero() ? word(0) : read_register(words[0].bank, words[0].index + index, Width::Word));
  return words;
}

std::uint32_t Translation::number() {
  const Term* term = next_if(TermKind::Number);
  if (term == nullptr) refuse();
  return static_cast<std::uint32_t>(term->bits);
}

void Translation::write_register(Operand to, Operand value) {
  note_words(to, writes_);
  assign(to, value);
}

void Translation::write(Term& term, Operand value) {
  is_result_[&term - statement_.terms.data()] = true;
  if (term.is_zero()) return;
  const Operand to = register_of(term, value.width);
  if (to.is_none() || term.is_predicate() != (value.width == Width::Predicate)) refuse();
  write_register(to, value);
}

void Translation::write_words(Term& first, const std::vector<Operand>& values) {
  write(first, values[0]);
  Operand to = register_of(first, Width::Word);
  for (std::size_t index = 1; index < values.size() && !first.is_zero(); ++index) {
    ++to.index;
    write_register(to, values[index]);
  }
}

Operand Translation::from_first_lane(Operand value) {
  const Operand uniform = scalar_temporary(value.width);
  emit({Opcode::ReadFirstLane, value.width == Width::Predicate ? Type::Pred : Type::B32}, {uniform}, {value});
  return uniform;
}

Operand Translation::take_guard() { return std::exchange(guard_, Operand::boolean(true)); }

void Translation::refuse() const { throw Unknown(std::string(kThisForm)); }

Instruction Translation::finish(Imported& imported) && {
  if (!statement_.modifiers.empty()) throw Unknown(statement_.opcode + "." + statement_.modifiers.front());
  if (left() != 0) refuse();
  std::size_t port = 0;
  for (std::size_t index = 0; index < statement_.terms.size(); ++index) {
    const Term& term = statement_.terms[index];
    if (!term.suffixes.empty() || term.negate || term.invert || term.absolute) refuse();
    if (is_result_[index] || term.is_predicate() || port == imported.ports.size()) continue;
    if (term.kind == TermKind::Register) imported.ports[port] = {term.index, words_read_[index], term.reuse};
    ++port;
  }
  Steps::finish(imported);
  imported.text = std::move(statement_.text);
  imported.address = address;
  imported.reads = std::move(reads_);
  imported.writes = std::move(writes_);
  imported.cost = cost;
  imported.asks_for_matrix_pipe = asks_for_matrix_pipe;
  imported.control = control;
  Instruction instruction = imported.steps[imported.principal];
  if (guard_ != Operand::boolean(true)) instruction.guard = guard_;
  return instruction;
}

}  // namespace gpusim::isa::sass
