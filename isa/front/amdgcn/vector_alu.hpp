// The operands of a vector ALU instruction, with all that its encodings do to them: signs, parts of registers (SDWA,
// op_sel and packed pairs), other lanes (DPP), and the scaling and clamping of its result.
#pragma once

#include <optional>
#include <vector>

#include "isa/front/amdgcn/lane_patterns.hpp"
#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

class VectorAlu {
 public:
  // Which element of packed operands the sources give.
  enum class Element : std::uint8_t { None, Low, High, Both };

  // Takes all of the instruction's operands. The first is its result, unless that is given.
  explicit VectorAlu(Translation& translation, std::optional<Term> implied_result = std::nullopt);

  // The next operand. An f32 or an f64 carries its - and | for the step that reads it.
  Operand source(Type as);
  Operand source() { return source(in.source_type); }
  Operands sources(int count);
  // The same, with those applied.
  Operand source_bits(Type as) { return with_signs_applied(source(as), as); }
  // The result's old value, as one more source.
  Operand accumulator(Type as);
  // The next operand as it stands, such as a mask, or VCC if there are no more.
  Term other_operand();
  // Goes on from that source.
  void read_element(Element which, std::size_t from_source = 0);

  // Scales and clamps a float, as the modifiers say.
  Operand finished(Operand value);
  void write(Operand value);
  void write_mask(const Term& to, Operand holds);
  const Term& result() const { return terms_.front(); }

  Translation& in;
  Type result_type;
  bool keeps_other_half;  // of the register, where the result has 16 bits

 private:
  Operand from_other_lane(Operand value, const LanePattern& pattern);
  Operand packed_element(Term term, Type as, std::size_t index);
  Operand part_of(Term term, Type as, std::size_t index);
  Operand with_signs_applied(Operand value, Type as);
  Operand merged(Operand value);

  std::vector<Term> terms_;
  std::size_t next_ = 1, source_ = 0;
  Element element_ = Element::None;
  std::optional<LanePattern> pattern_;
  Operand is_written_ = Operand::boolean(true);
};

using LaneRule = Operand (*)(VectorAlu&);

// For an instruction with one result, which the rule gives. Its cost follows from its types unless the rule sets one.
void translate_lanes(Translation& in, LaneRule rule);
// The same for each of two packed elements. A rule for f16 may be given both at once.
void translate_packed(Translation& in, LaneRule rule);

template <LaneRule Rule>
void lanewise(Translation& in) {
  translate_lanes(in, Rule);
}

template <LaneRule Rule>
void packed(Translation& in) {
  translate_packed(in, Rule);
}

}  // namespace gpusim::isa::amdgcn
