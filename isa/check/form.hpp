// The forms that code passes through in the compiler. A form is a set of rules; each pass promises one, and
// verifier.hpp checks it.
#pragma once

#include <cstdint>

namespace gpusim::isa {

// Beside these, every form has blocks that end in their one terminator, with as many successors as that takes, and
// instructions with as many operands as their opcodes take, which name values that exist.
enum class Rule : std::uint8_t {
  Predecessors,  // each block lists exactly the blocks that lead to it
  Canonical,     // the graph is as isa/opt/control_flow.hpp describes
  FallThrough,   // a branch's second successor is the next block

  // Each value has one definition, which dominates its uses, and phis stand first in their blocks with a source for
  // each predecessor. Without this rule there are no phis, and a guarded result keeps nothing but itself.
  Ssa,

  NoGuards,
  NoSymbols,      // only the callee of a direct call is named; all else is an address
  SplitPairs,     // no value has 64 bits, and `pack` and `unpack` are gone
  Banks,          // each value is in a bank that can hold it, and a scalar instruction reads only scalars
  LegalOperands,  // tuples are marked and in vector registers, and no instruction has too many scalar sources

  VectorsFit,  // no more vector values are live at once than the budget has registers
  // No value of that bank is left, other than spill slots.
  PredicatesAssigned,
  AgprsAssigned,
  VectorsAssigned,
  ConvergenceAssigned,
  ScalarsAssigned,
  NoVectorSlots,
  NoSlots,
  WithinBudget,  // every register is one that the budget allows

  // No branch diverges, and lanes are parked in and resumed from masks in a per-wave bank. Without this rule nothing
  // touches EXEC.
  Masks,
  Encodable,  // the parser would accept each instruction as allocated code
};

class Form {
 public:
  constexpr bool has(Rule rule) const { return (rules_ & bit(rule)) != 0; }
  constexpr Form operator+(Rule rule) const { return Form(rules_ | bit(rule)); }
  constexpr Form operator-(Rule rule) const { return Form(rules_ & ~bit(rule)); }
  constexpr Form() = default;

 private:
  constexpr explicit Form(std::uint32_t rules) : rules_(rules) {}
  static constexpr std::uint32_t bit(Rule rule) { return std::uint32_t{1} << static_cast<int>(rule); }

  std::uint32_t rules_ = 0;
};

// In the order in which code takes them.
namespace forms {

inline constexpr Form kParsed;
inline constexpr Form kVirtual = kParsed + Rule::Predecessors + Rule::NoGuards;
inline constexpr Form kCanonical = kVirtual + Rule::Canonical;
inline constexpr Form kSsa = kCanonical + Rule::Ssa;
inline constexpr Form kResolved = kSsa + Rule::NoSymbols;
inline constexpr Form kPredicated = kResolved - Rule::NoGuards;
inline constexpr Form kWords = kPredicated + Rule::SplitPairs;
inline constexpr Form kBanked = kWords + Rule::Banks;
inline constexpr Form kLegal = kBanked + Rule::LegalOperands;
inline constexpr Form kOutOfSsa = kLegal - Rule::Ssa;
inline constexpr Form kPredicatesDone = kOutOfSsa + Rule::PredicatesAssigned + Rule::WithinBudget;
inline constexpr Form kAgprsDone = kPredicatesDone + Rule::AgprsAssigned;
inline constexpr Form kSpilled = kAgprsDone + Rule::VectorsFit;
inline constexpr Form kVectorsDone = kAgprsDone + Rule::VectorsAssigned;
inline constexpr Form kLanesDone = kVectorsDone + Rule::NoVectorSlots;
inline constexpr Form kMasked = kLanesDone + Rule::Masks;
inline constexpr Form kConvergenceDone = kMasked + Rule::ConvergenceAssigned;
inline constexpr Form kScalarsDone = kConvergenceDone + Rule::ScalarsAssigned;
inline constexpr Form kAllocated = kScalarsDone + Rule::NoSlots;
inline constexpr Form kMachine = kAllocated - Rule::Canonical + Rule::FallThrough + Rule::Encodable;
// The prologue's registers follow those of every callee, and an object file's code may have had a larger scalar budget.
inline constexpr Form kRunnable = kMachine - Rule::WithinBudget;

}  // namespace forms
}  // namespace gpusim::isa
