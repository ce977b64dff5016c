#include "isa/front/ptx/wave.hpp"

#include <algorithm>

namespace gpusim::isa::ptx {
namespace {

// The suffix is the first of `names` that the instruction has.
template <class Enum, class Names>
Enum take_named(Lowering& in, const Names& names) {
  for (std::size_t index = 1; index < names.size(); ++index) {
    if (in.take(names[index])) return static_cast<Enum>(index);
  }
  throw Unsupported("lacks a suffix");
}

// gpusim_wave.mma.SHAPE.INPUT[.mixed] {sums}, {a}, {b}. The sums are updated, and a and b may have more words than are
// needed.
void lower_wave_product(Lowering& in) {
  Operation operation{.opcode = Opcode::WaveMatrixMad, .mode = take_named<Mode>(in, kModeNames)};
  for (const TypeInfo& type : kTypes) {
    if (!type.name.empty() && in.take(type.name)) operation.source_type = find_type(type.name).value_or(Type::None);
  }
  const Type input = operation.source_type;
  if (operation.mode < Mode::M4N4K1 || input == Type::None) throw Unsupported("has no such shape or type");
  operation.type = input == Type::F64 ? input : is_float(input) ? Type::F32 : Type::I32;
  if (in.take("mixed")) operation.flags.set(Flag::Mixed);
  const std::vector<Term> sums = in.elements(in.term(0));
  const MatrixShape shape = shape_of(operation.mode);
  const std::size_t copies = operation.mode == Mode::W16N16K16 ? 2 : 1;
  const std::size_t factor_words =
      copies * sums.size() * shape.depth * bits_of(input) / shape.columns / bits_of(operation.type);
  Operands sources, results;
  for (const std::size_t index : {1, 2, 0}) {
    std::vector<Term> terms = in.elements(in.term(index));
    if (index != 0) terms.resize(std::min(terms.size(), factor_words));
    Operands words;
    for (const Term& term : terms) words.push_back(in.source(term, Type::B32));
    std::ranges::copy(joined(words), std::back_inserter(sources));
  }
  for (const Term& term : sums) results.push_back(in.result(term, Type::B32));
  in.emit(operation, joined(results), sources);
}

void lower_wave(Lowering& in) {
  if (in.take("mma")) return lower_wave_product(in);
  if (in.take("ballot"))
    return in.emit_result({Opcode::WaveBallot, Type::B64},
                          {in.compare(Mode::Ne, Type::U32, in.source(1, Type::U32), word(0))});
  if (in.take("lane")) return in.emit_result({Opcode::Mov, Type::U32}, {Operand::of(Special::WaveLane)});
  const Mode mode = in.take_mode({{"index", Mode::Index}, {"any", Mode::Any}, {"push", Mode::Push}});
  in.emit_result({.opcode = Opcode::WavePermute, .mode = mode}, in.sources(1, 2, Type::U32));
}

}  // namespace

Rules wave_rules() { return {{"gpusim_wave", lower_wave}}; }

}  // namespace gpusim::isa::ptx
