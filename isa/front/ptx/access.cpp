#include "isa/front/ptx/access.hpp"

#include "isa/front/ptx/suffixes.hpp"

namespace gpusim::isa::ptx {

Space take_space(Lowering& in) {
  const std::string_view name = in.take_any(
      {"global", "shared", "shared::cta", "shared::cluster", "local", "const", "param", "param::entry", "param::func"});
  if (name == "shared::cluster") in.needs(Fact::Clusters);
  return find_name<Space>(kSpaceNames, name.substr(0, name.find(':'))).value_or(Space::Generic);
}

const Term& inside_brackets(Lowering& in, const Term& term) {
  if (term.kind == Term::Kind::Element) return term;
  if (term.kind != Term::Kind::Address || term.items.size() != 1)
    in.refuse(term, "expected an address such as [%rd1+4]");
  return term.items[0];
}

Address address_of(Lowering& in, const Term& term, Space space) {
  Term base = inside_brackets(in, term);
  const Declaration* declared = in.context().find(base.name).declaration;
  const bool is_variable = declared != nullptr && declared->space != Space::None;
  if (is_variable && space == Space::Generic) space = declared->space;
  // In a device function, the address of a parameter is that of its copy.
  if (space == Space::Param && !in.context().parameters_in_frame().empty()) space = Space::Local;

  const auto offset = static_cast<std::int64_t>(base.constant.bits);
  const bool folds = base.kind == Term::Kind::Name && !is_variable && offset == static_cast<std::int32_t>(offset);
  if (folds) base.constant.bits = 0;
  return {space, in.source(base, address_type(space)), folds ? static_cast<std::int32_t>(offset) : 0};
}

Address shared_address_of(Lowering& in, const Term& term, Space space) {
  // The low word of a generic address is the shared one.
  Address address = address_of(in, term, space == Space::Generic ? Space::Shared : space);
  if (address.base.width == Width::Pair) address.base = in.convert(Type::U32, Type::U64, address.base);
  address.space = Space::Shared;
  return address;
}

Operand whole_address(Lowering& in, const Address& address) {
  const Type type = address_type(address.space);
  return address.offset == 0 ? address.base
                             : in.compute(Opcode::Add, type, {address.base, constant(type, address.offset)});
}

Operands words_of(Lowering& in, const std::vector<Term>& terms, Type type) {
  Operands words;
  const int bits = bits_of(type);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Operand value = in.source(terms[i], type);
    if (bits == 64) {
      const auto [low, high] = in.unpack(value);
      words.insert(words.end(), {low, high});
    } else if (i * bits % 32 == 0) {
      words.push_back(value);
    } else {
      words.back() = in.u32(Opcode::BitInsert, {value, words.back(), word(i * bits % 32), word(bits)});
    }
  }
  return words;
}

void assign_from_words(Lowering& in, const std::vector<Term>& terms, Type type, const Operands& words, int start) {
  const int bits = bits_of(type);
  Operands values;
  for (std::size_t i = 0, bit = 8 * start; i < terms.size(); ++i, bit += bits) {
    const Operand& first = words[bit / 32];
    if (bits == 64) {
      values.push_back(in.compute({Opcode::Pack}, {first, words[bit / 32 + 1]}));
    } else if (bits == 32) {
      values.push_back(first);
    } else {
      values.push_back(
          in.compute(Opcode::BitExtract, is_signed(type) ? Type::I32 : Type::U32, {first, word(bit % 32), word(bits)}));
    }
  }
  for (std::size_t i = 0; i < terms.size(); ++i) in.assign(terms[i], type, values[i]);
}

Mode take_reduction(Lowering& in) {
  return find_name<Mode>(kModeNames, in.require_any({"add", "min", "max", "and", "or", "xor", "inc", "dec"})).value();
}

Ordering take_ordering(Lowering& in) {
  const std::string_view kind = in.take_any({"weak", "relaxed", "volatile", "acquire", "release", "acq_rel", "sc"});
  const bool both = kind == "acq_rel" || kind == "sc";
  in.take("mmio");
  return {.is_strong = !kind.empty() && kind != "weak",
          .acquires = both || kind == "acquire",
          .releases = both || kind == "release",
          .within_block = in.take_any({"cta", "cluster", "gpu", "sys"}) == "cta"};
}

void order_before(Lowering& in, Ordering ordering) {
  if (ordering.releases) in.emit({ordering.within_block ? Opcode::Order : Opcode::Fence}, {}, {});
}

void order_after(Lowering& in, Ordering ordering) {
  if (ordering.acquires) in.emit({Opcode::Order}, {}, {});
}

void drop_cache_hints(Lowering& in) {
  if (in.has("L2::cache_hint") && in.size() > 0) in.term(in.size() - 1);
  for (const std::string_view hint : kCacheHints) {
    while (in.has(hint)) in.take(hint);
  }
}

}  // namespace gpusim::isa::ptx
