#include "isa/front/amdgcn/translation.hpp"

#include <algorithm>
#include <bit>

#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::amdgcn {
namespace {

std::optional<Type> type_named(const std::string& name) {
  static const std::map<std::string_view, Type> kOthers{
      {"fp8", Type::E4M3Z}, {"bf8", Type::E5M2Z}, {"xf32", Type::TF32}};
  const auto other = kOthers.find(name);
  return other != kOthers.end() ? other->second : find_type(name);
}

void note_words(const Operand& operand, Operands& list) {
  if (operand.width != Width::Pair) return list.push_back(operand);
  list.insert(list.end(), {low(operand), high(operand)});
}

// A mnemonic with types that no instruction has gives steps that do not fit together.
bool is_well_formed(const Instruction& step) {
  const auto fits = [](const Operand& operand, Type type) {
    return type == Type::None ? operand.is_none() : (operand.width == Width::Pair) == (width_of(type) == Width::Pair);
  };
  for (std::size_t index = 0; index < step.sources.size(); ++index) {
    const Operand& source = step.sources[index];
    const Type type = source_type(step, index);
    const bool takes_signs =
        (type == Type::F32 || type == Type::F64) && !is_one_of(step.opcode, {Opcode::Mov, Opcode::Select});
    if (!fits(source, type) || ((source.negate || source.absolute) && !takes_signs && type != Type::Pred)) return false;
  }
  for (std::size_t index = 0; index < step.results.size(); ++index) {
    if (!fits(step.results[index], result_type(step, index))) return false;
  }
  return true;
}

bool rounds_by_mode(Opcode opcode) {
  return is_one_of(opcode, {Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Mad, Opcode::Convert});
}

}  // namespace

Type with_sign(Type type, bool is_signed) {
  return find_type((is_signed ? "i" : "u") + std::to_string(bits_of(type))).value_or(Type::None);
}

Translation::Translation(const Assembly& of, const CodeLine& at, WaveMode& in_mode)
    : Steps(same_letters(at.text.substr(0, 2), "s_")), assembly(of), line(at), mode(in_mode) {}

void Translation::begin(Statement statement, std::vector<std::string> suffixes) {
  statement_ = std::move(statement);
  next_ = 0;
  suffixes_.clear();
  type = source_type = Type::None;
  for (std::string& suffix : suffixes) {
    const std::optional<Type> named = type_named(suffix);
    if (!named) suffixes_.push_back(std::move(suffix));
    source_type = named.value_or(source_type);
    if (type == Type::None) type = source_type;
  }
}

bool Translation::take_suffix(std::string_view suffix) { return std::erase(suffixes_, suffix) != 0; }

bool Translation::has_suffix(std::string_view suffix) const { return std::ranges::count(suffixes_, suffix) != 0; }

std::string Translation::next_suffix() {
  if (suffixes_.empty()) return "";
  std::string first = std::move(suffixes_.front());
  suffixes_.erase(suffixes_.begin());
  return first;
}

std::optional<std::string> Translation::take_text(std::string_view modifier) {
  const auto found = std::ranges::find(statement_.modifiers, modifier, &Modifier::name);
  if (found == statement_.modifiers.end()) return std::nullopt;
  found->is_taken = true;
  return found->value;
}

std::optional<std::int64_t> Translation::take_number(std::string_view modifier) {
  const std::optional<std::string> text = take_text(modifier);
  if (!text) return std::nullopt;
  const std::optional<WideInt> value = parse_integer(*text);
  if (!value || *value < -(1 << 24) || *value > 1 << 24) refuse();
  return static_cast<std::int64_t>(*value);
}

std::vector<std::uint32_t> Translation::take_list(std::string_view modifier) {
  const std::optional<std::string> text = take_text(modifier);
  std::vector<std::uint32_t> values;
  for (const std::string& item : text ? split(*text, ',') : std::vector<std::string>()) {
    if (item.size() != 1 || !is_digit(item[0])) refuse();
    values.push_back(item[0] - '0');
  }
  return values;
}

bool Translation::take_bit(std::string_view modifier, std::size_t index, bool by_default) {
  const std::vector<std::uint32_t> bits = take_list(modifier);
  return index < bits.size() ? bits[index] != 0 : by_default;
}

void Translation::take_all_modifiers() { statement_.modifiers.clear(); }

Term& Translation::peek(std::size_t ahead) {
  if (ahead >= left()) refuse();
  return statement_.terms[next_ + ahead];
}

Term& Translation::next() {
  Term& term = peek();
  ++next_;
  return term;
}

std::uint64_t Translation::number() {
  if (peek().kind != TermKind::Integer) refuse();
  return next().bits;
}

Operand Translation::read_register(Bank bank, std::uint32_t index, Width width) {
  const Operand operand = Operand::physical(bank, index, width);
  note_words(operand, reads_);
  return operand;
}

Operand Translation::constant(const Term& term, Type as) {
  constexpr std::uint64_t kLargestInline = 64, kLiteralPlace = 4;
  const auto single = std::bit_cast<std::uint32_t>(static_cast<float>(term.real));
  switch (term.kind) {
    case TermKind::Null: return constant_of(as, 0);
    case TermKind::Expression: return constant_of(as, assembly.evaluate(term.text, line.address + kLiteralPlace));
    case TermKind::Real:
      if (bits_of(as) == 16) return convert(as == Type::BF16 ? as : Type::F16, Type::F32, word(single));
      return constant_of(as, bits_of(as) == 64 ? std::bit_cast<std::uint64_t>(term.real) : single);
    case TermKind::Integer:
      // Of an f64, a literal is the high word.
      return constant_of(
          as, as == Type::F64 && term.bits > kLargestInline && term.bits >> 32 == 0 ? term.bits << 32 : term.bits);
    default: refuse();
  }
}

Operand Translation::read(const Term& term, Type as) {
  if (term.negate || term.absolute || term.extends_sign || term.is_high) refuse();
  if (term.kind != TermKind::Register) return constant(term, as);
  const Width width = width_of(as);
  if (term.count != (width == Width::Pair ? 2 : 1)) refuse();
  if (term.bank != Bank::Scalar || term.index < kExec) return read_register(term.bank, term.index, width);
  if (term.index == kScc) return select(scc(), word(1), word(0));
  return term.index == kExec ? exec(as) : high(exec(Type::B64));
}

Operands Translation::read_words(const Term& term, std::size_t count) {
  if (term.kind != TermKind::Register || term.count != count) refuse();
  Operands words;
  Term one = term;
  for (one.count = 1; words.size() < count; ++one.index) words.push_back(read(one, Type::B32));
  return words;
}

Operand Translation::kept(const Term& term) const {
  if (term.kind != TermKind::Register || term.count > 2) refuse();
  return Operand::physical(term.bank, term.index, term.count == 2 ? Width::Pair : Width::Word);
}

void Translation::write_register(Operand to, Operand value) {
  if (value.negate || value.absolute) refuse();
  // An earlier result may overwrite the register that this one copies.
  if (!writes_.empty() && value.is_register() && value.index < kFirstTemporary && value.width != Width::Predicate)
    value = compute({Opcode::Mov, value.width == Width::Pair ? Type::B64 : Type::B32}, {value});
  note_words(to, writes_);
  assign(to, value);
}

void Translation::write(const Term& term, Operand value) {
  if (term.kind == TermKind::Null) return;
  if (term.kind != TermKind::Register || std::cmp_not_equal(term.count, value.words()) || term.negate || term.absolute)
    refuse();
  if (term.bank != Bank::Scalar || term.index < kExec)
    return write_register(Operand::physical(term.bank, term.index, value.width), value);
  if (term.index == kScc) refuse();
  if (value.words() * kWarpLanes >= mode.lanes && term.index == kExec) return set_exec(value);
  const Operand old = exec(Type::B64);
  set_exec(term.index == kExec ? pack(value, high(old)) : pack(low(old), value));
}

void Translation::write_words(const Term& term, const Operands& values) {
  if (term.count != values.size()) refuse();
  Term one = term;
  one.count = 1;
  for (const Operand& value : values) write(one, value), ++one.index;
}

Operands Translation::written_in_place(const Term& term) {
  if (term.kind != TermKind::Register) refuse();
  Operands words;
  for (std::uint32_t index = 0; index < term.count; ++index)
    words.push_back(Operand::physical(term.bank, term.index + index));
  writes_.insert(writes_.end(), words.begin(), words.end());
  return words;
}

Term Translation::special_mask(std::uint32_t index) const {
  return {TermKind::Register, Bank::Scalar, index, static_cast<std::uint32_t>(mode.lanes / kWarpLanes)};
}

Operand Translation::exec(Type as) {
  const Operand mask = scalar_temporary(width_of(as == Type::None ? mask_type() : as));
  emit({Opcode::GetExec, mask.width == Width::Pair ? Type::B64 : Type::B32}, {mask}, {});
  return mask;
}

Operand Translation::ballot(Operand holds) {
  const Operand mask = scalar_temporary(width_of(mask_type()));
  emit({Opcode::WaveBallot, mask_type()}, {mask}, {holds});
  return mask;
}

Operand Translation::in_mask(Operand mask) { return compute({Opcode::InMask, mask_type()}, {mask}); }

Operation Translation::in_mode(Operation operation) const {
  constexpr std::array kRoundings{Rounding::Default, Rounding::Up, Rounding::Down, Rounding::Zero};
  constexpr std::uint32_t kKeepsSubnormals = 3;
  const Type real = is_float(operation.type) ? operation.type : operation.source_type;
  if (!is_float(real)) return operation;
  const std::uint32_t bits = mode.float_bits >> (real == Type::F32 ? 0 : 2);
  if ((bits >> 4 & 3) != kKeepsSubnormals) operation.flags.set(Flag::FlushToZero);
  if (rounds_by_mode(operation.opcode) && operation.rounding == Rounding::Default)
    operation.rounding = kRoundings[bits & 3];
  return operation;
}

// An infinity has overflowed unless a source was one too. The code below it is the largest finite value.
Operand Translation::compute_in_mode(const Operation& operation, const Operands& sources) {
  constexpr std::uint32_t kHalfInfinity = 0x7C00;
  if (!mode.clamps_overflow() || !rounds_by_mode(operation.opcode) ||
      (operation.type != Type::F16 && operation.type != Type::F16x2))
    return compute(in_mode(operation), sources);
  const Type of_sources = operation.opcode == Opcode::Convert ? operation.source_type : Type::F16;
  Operand value = compute(in_mode(operation), sources);
  for (int shift = 0; shift < bits_of(operation.type); shift += 16) {
    const auto is_infinite = [&](Type real, Operand all) {
      if (real != Type::F16) return compute({.opcode = Opcode::Classify, .type = real, .mode = Mode::Infinite}, {all});
      return compare(Mode::Eq, Type::U32, u32(Opcode::BitExtract, {all, word(shift), word(15)}), word(kHalfInfinity));
    };
    Operand overflows = is_infinite(Type::F16, value);
    for (const Operand& source : sources) {
      if (is_float(of_sources)) overflows = combine(Opcode::And, overflows, inverted(is_infinite(of_sources, source)));
    }
    value = select(overflows, u32(Opcode::Sub, {value, word(1U << shift)}), value);
  }
  return value;
}

Operand Translation::convert(Type to, Type from, Operand value, Rounding rounding) {
  return compute_in_mode({.opcode = Opcode::Convert, .type = to, .source_type = from, .rounding = rounding}, {value});
}

Operand Translation::shift_amount(Operand amount, Type shifted) {
  const std::uint32_t mask = bits_of(shifted) - 1;
  return amount.is_immediate() ? word(amount.bits & mask) : u32(Opcode::And, {amount, word(mask)});
}

Operand Translation::join_halves(Operand low_half, Operand high_half) {
  return u32(Opcode::Permute, {low_half, high_half, word(0x5410)});
}

void Translation::refuse() const { throw Unknown(std::string(kThisForm)); }

void Translation::end() {
  if (!suffixes_.empty()) throw Unknown(statement_.mnemonic);
  const auto untaken = std::ranges::find(statement_.modifiers, false, &Modifier::is_taken);
  if (untaken != statement_.modifiers.end()) throw Unknown(statement_.mnemonic + " with " + untaken->name);
  if (left() != 0) refuse();
}

ListedInstruction Translation::finish() && {
  ListedInstruction one{.imported = {.text = line.text,
                                     .address = line.address,
                                     .offset = static_cast<std::uint32_t>(line.address - line.function),
                                     .reads = std::move(reads_),
                                     .writes = std::move(writes_),
                                     .cost = cost,
                                     .counters = counters}};
  Steps::finish(one.imported);
  if (!std::ranges::all_of(one.imported.steps, is_well_formed)) refuse();
  for (Instruction& step : one.imported.steps) step.location = line.location;
  return one;
}

}  // namespace gpusim::isa::amdgcn
