#include "isa/front/sass/memory.hpp"

#include "isa/front/sass/ampere_mbarriers.hpp"
#include "isa/ir/address_space.hpp"

namespace gpusim::isa::sass {
namespace {

// Registers of one type, or a narrower element in one.
struct Elements {
  Type type = Type::B32;
  int count = 1;
};

Elements take_size(Translation& in) {
  return in
      .take_one<Elements>({{"U8", {Type::U8}},
                           {"S8", {Type::I8}},
                           {"U16", {Type::U16}},
                           {"S16", {Type::I16}},
                           {"32", {}},
                           {"64", {Type::B32, 2}},
                           {"128", {Type::B32, 4}}})
      .value_or(Elements());
}

// A strong access at the scope of the GPU or wider is served by L2. The other hints change no value.
Flags take_cache_flags(Translation& in) {
  const bool is_strong = in.take("STRONG") || in.take("MMIO");
  const bool is_far = in.take("GPU") || in.take("SYS");
  in.ignore({"SM", "CTA", "PRIVATE", "EF", "EL", "LU", "EU", "NA", "LTC64B", "LTC128B", "LTC256B", "U"});
  if (in.take("CONSTANT")) return Flag::ReadOnly;
  return is_strong && is_far ? Flag::Volatile : Flags();
}

Address address_for(Translation& in, Space space) {
  const bool is_wide = address_type(space) == Type::U64;
  if (is_wide && !in.take("E")) in.refuse();
  return address_in(in, in.next(), is_wide);
}

template <Space From>
void load(Translation& in) {
  const Elements elements = take_size(in);
  Term& result = in.next();
  const Address address = address_for(in, From);
  const std::vector<Operand> words = in.temporary_words(elements.count);
  in.emit({.opcode = Opcode::Load, .type = elements.type, .space = From, .flags = take_cache_flags(in)}, words,
          {address.base})
      .offset = address.offset;
  in.write_words(result, words);
}

template <Space To>
void store(Translation& in) {
  const Elements elements = take_size(in);
  const Address address = address_for(in, To);
  std::vector<Operand> sources = in.read_words(in.next(), elements.count);
  sources.insert(sources.begin(), address.base);
  in.emit({.opcode = Opcode::Store, .type = elements.type, .space = To, .flags = take_cache_flags(in)}, {}, sources)
      .offset = address.offset;
}

void load_constant(Translation& in) {
  const Elements elements = take_size(in);
  Term &result = in.next(), &place = in.next();
  if (place.kind != TermKind::Constant || elements.count > 2) in.refuse();
  if (!place.base && !place.uniform) {
    if (elements.count == 2) return in.write(result, in.read(place, Width::Pair));
    const Operand value = in.read(place);
    return in.write(
        result,
        elements.type == Type::B32
            ? value
            : in.compute({Opcode::Convert, is_signed(elements.type) ? Type::I32 : Type::U32, elements.type}, {value}));
  }
  const ConstantBanks::Place bank = in.constants.place_of(place.index);
  place.kind = TermKind::Address;
  const Address address = address_in(in, place, false);
  const std::vector<Operand> words = in.temporary_words(elements.count);
  in.emit({.opcode = Opcode::Load, .type = elements.type, .space = bank.space}, words, {address.base}).offset =
      address.offset + bank.start;
  in.write_words(result, words);
}

Elements take_atomic_size(Translation& in) {
  in.ignore({"FTZ", "RN"});
  using enum Type;
  return in
      .take_one<Elements>({{"32", {U32}},
                           {"S32", {I32}},
                           {"64", {U64}},
                           {"S64", {I64}},
                           {"F32", {F32}},
                           {"F32x2", {F32, 2}},
                           {"F32x4", {F32, 4}},
                           {"F64", {F64}},
                           {"F16x2", {F16x2}},
                           {"F16x4", {F16x2, 2}},
                           {"F16x8", {F16x2, 4}},
                           {"BF16x2", {BF16x2}},
                           {"BF16x4", {BF16x2, 2}},
                           {"BF16x8", {BF16x2, 4}}})
      .value_or(Elements{U32});
}

// .POPC.INC adds 1 in each lane. .CAST swaps as .CAS does, but gives whether it did.
template <Space In, bool Returns>
void atomic(Translation& in) {
  if (In == Space::Shared && in.take("ARRIVE")) return arrive_on_ampere(in);
  const bool counts = in.take("POPC") && in.take("INC"), tells_success = in.take("CAST");
  const Elements elements = take_atomic_size(in);
  const Width width = width_of(elements.type);
  using enum Mode;
  const Mode mode = counts                            ? Add
                    : tells_success || in.take("CAS") ? CompareSwap
                    : in.take("EXCH")                 ? Exchange
                                                      : require_update(in);
  in.ignore({"SPIN"});
  take_cache_flags(in);
  // The hardware leaves some generic updates of shared memory to the code, and says so; gpusim does them all.
  if (Term* was_done = in.next_if_predicate()) in.write(*was_done, Operand::boolean(true));
  Term* result = Returns ? &in.next() : nullptr;
  const Address address = address_for(in, In);
  const std::vector<Operand> values = counts               ? std::vector{word(1)}
                                      : elements.count > 1 ? in.read_words(in.next(), elements.count)
                                                           : std::vector{in.source(width)};
  std::vector<Operand> olds;
  for (int index = 0; index < elements.count; ++index) {
    std::vector<Operand> sources{address.base, values[index]};
    if (mode == CompareSwap) sources.push_back(in.source(width));
    std::vector<Operand> results;
    if (result != nullptr && !result->is_zero()) results.push_back(olds.emplace_back(in.temporary(width)));
    in.emit({.opcode = Opcode::Atomic, .type = elements.type, .mode = mode, .space = In}, results, sources).offset =
        address.offset + index * bytes_of(elements.type);
  }
  if (olds.empty()) return;
  if (tells_success) {
    olds[0] = in.select(in.compare(Eq, elements.type, olds[0], values[0]), Operand::immediate(1, width),
                        Operand::immediate(0, width));
  }
  in.write_words(*result, olds);
}

// With .ZFILL the low bits of the global address say how many of the last bytes are zero. Where the predicate is
// false, all are.
void copy_to_shared(Translation& in) {
  const std::uint32_t bytes = 4 * take_size(in).count;
  const Flags flags = in.take("BYPASS") ? Flag::BypassL1 : Flags();
  take_cache_flags(in);
  const Address to = address_in(in, in.next(), false);
  const Address from = address_for(in, Space::Global);
  const auto wide = [](std::int64_t value) { return Operand::immediate(value, Width::Pair); };
  Operand source = from.offset == 0 ? from.base : in.compute({Opcode::Add, Type::U64}, {from.base, wide(from.offset)});
  Operand copied = word(bytes);
  if (in.take("ZFILL")) {
    copied = in.u32(Opcode::Sub, {copied, in.u32(Opcode::And, {low(source), word(bytes - 1)})});
    source = in.compute({Opcode::And, Type::U64}, {source, wide(-std::int64_t{bytes})});
  }
  if (in.left() > 0) copied = in.select(in.predicate_source(), copied, word(0));
  in.emit({.opcode = Opcode::CopyAsync, .flags = flags}, {}, {to.base, source, word(bytes), copied}).offset = to.offset;
}

void close_copy_group(Translation& in) { in.emit({Opcode::CopyCommit}, {}, {}); }

// .S is the block's own shared memory, and .D that of its whole cluster. Constants and parameters are global to the
// hardware.
void query_space(Translation& in) {
  const bool is_of_block = in.take("S");
  const Space space = is_of_block
                          ? Space::Shared
                          : in.require_one<Space>({{"D", Space::Shared}, {"L", Space::Local}, {"G", Space::Global}});
  Term& result = in.next();
  if (!in.next().is_zero()) in.refuse();
  const Address address = address_for(in, Space::Generic);
  const Operand generic =
      in.compute({Opcode::Add, Type::U64}, {address.base, Operand::immediate(address.offset, Width::Pair)});
  const auto is_in = [&](Space own) {
    return in.compare(Mode::Eq, Type::U32, high(generic), word(window_base(own) >> 32));
  };
  Operand holds = is_in(space == Space::Global ? Space::Shared : space);
  if (space == Space::Global) holds = inverted(in.combine(Opcode::Or, holds, is_in(Space::Local)));
  if (is_of_block) {
    const Operand rank = in.u32(Opcode::ShiftRight, {low(generic), word(kClusterRankShift)});
    holds = in.combine(Opcode::And, holds, in.compare(Mode::Eq, Type::U32, rank, in.special(Special::ClusterRank)));
  }
  in.write(result, holds);
}

// Prefetches and invalidations change no value.
void control_cache(Translation& in) {
  in.ignore({"E", "PF1", "PF2", "IV", "IVALL", "IVALLP", "WB", "WBALL", "RS", "RML2", "DML2"});
  if (in.left() > 0) address_in(in, in.next(), false);
}

}  // namespace

Address address_in(Translation& in, Term& term, bool is_wide) {
  if (term.kind != TermKind::Address) in.refuse();
  const Width width = is_wide ? Width::Pair : Width::Word;
  const Type type = is_wide ? Type::U64 : Type::U32;
  const bool has_narrow_base = Translation::take_suffix(term, "U32");
  Translation::take_suffix(term, "64");
  std::uint32_t scale = 1;
  for (const std::uint32_t factor : {4, 8, 16})
    scale = Translation::take_suffix(term, "X" + std::to_string(factor)) ? factor : scale;
  Address address{term.uniform ? in.read_register(Bank::Scalar, *term.uniform, width) : Operand::immediate(0, width),
                  static_cast<std::int32_t>(term.bits)};
  if (!term.base) return address;
  const Operand base = in.read_register(Bank::Vector, *term.base, has_narrow_base ? Width::Word : width);
  if (base.width != width || scale != 1) {
    address.base = in.compute({is_wide ? Opcode::MadWide : Opcode::Mad, Type::U32}, {base, word(scale), address.base});
  } else {
    address.base = term.uniform ? in.compute({Opcode::Add, type}, {base, address.base}) : base;
  }
  return address;
}

Mode require_update(Translation& in) {
  using enum Mode;
  return in.require_one<Mode>(
      {{"ADD", Add}, {"MIN", Min}, {"MAX", Max}, {"AND", And}, {"OR", Or}, {"XOR", Xor}, {"INC", Inc}, {"DEC", Dec}});
}

Rules memory_rules() {
  using enum CostClass;
  return {{"LDG", {load<Space::Global>, Global}},
          {"LD", {load<Space::Generic>, Global}},
          {"LDL", {load<Space::Local>, Global}},
          {"LDS", {load<Space::Shared>, Shared}},
          {"LDC", {load_constant, Constant}},
          {"STG", {store<Space::Global>, Global}},
          {"ST", {store<Space::Generic>, Global}},
          {"STL", {store<Space::Local>, Global}},
          {"STS", {store<Space::Shared>, Shared}},
          {"ATOMG", {atomic<Space::Global, true>, Global}},
          {"ATOM", {atomic<Space::Generic, true>, Global}},
          {"ATOMS", {atomic<Space::Shared, true>, Shared}},
          {"RED", {atomic<Space::Generic, false>, Global}},
          {"REDG", {atomic<Space::Global, false>, Global}},
          {"LDGSTS", {copy_to_shared, Global}},
          {"LDGDEPBAR", {close_copy_group, Wait}},
          {"QSPC", {query_space, Shuffle}},
          {"CCTL", {control_cache, Wait}}};
}

}  // namespace gpusim::isa::sass
