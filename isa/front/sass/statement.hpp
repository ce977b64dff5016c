// One line of SASS, taken apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/front/sass/layout.hpp"
#include "isa/front/vendor/unknown_forms.hpp"
#include "isa/ir/imported.hpp"

namespace gpusim::isa::sass {

// Where the machine's other state lies in our banks. Each lane has its own copy of the convergence barriers.
inline constexpr std::uint32_t kFirstBarrier = 256;
inline constexpr std::uint32_t kBarrierResult = kFirstBarrier + 16;
inline constexpr std::uint32_t kReturnPc = kBarrierResult + 2;  // a pair
inline constexpr std::uint32_t kFirstUniformPredicate = 64;

// The index of RZ, URZ, PT and UPT.
inline constexpr std::uint32_t kZeroRegister = 255;

enum class TermKind : std::uint8_t {
  Register,
  Uniform,
  Predicate,
  UniformPredicate,
  Barrier,
  Number,
  Constant,  // c[bank][address]
  Address,
  Descriptor,  // desc[UR4] with no address, or gdesc[UR4]
  Name,        // such as SR_TID.X, PR or 2D
};

struct Term {
  TermKind kind = TermKind::Name;
  std::uint32_t index = 0;  // of a register, or the bank of a constant
  std::uint64_t bits = 0;   // of a number, or the offset of an address
  bool negate = false;      // -
  bool invert = false;      // ~ or !
  bool absolute = false;
  bool reuse = false;
  std::string text;                   // of a name
  std::vector<std::string> suffixes;  // for an address, those of its register
  std::optional<std::uint32_t> base;  // an address's register, and its uniform one
  std::optional<std::uint32_t> uniform;

  bool is_predicate() const { return kind == TermKind::Predicate || kind == TermKind::UniformPredicate; }
  // RZ or URZ; or PT or UPT.
  bool is_zero() const { return kind <= TermKind::UniformPredicate && index == kZeroRegister; }
  bool has(std::string_view suffix) const;
};

struct Statement {
  std::string text;  // with offsets in place of labels
  std::optional<Term> guard;
  std::string opcode;
  std::vector<std::string> modifiers;
  std::vector<Term> terms;
  // As it is encoded. The text of a float has lost its payload if it is a NaN.
  std::uint32_t immediate = 0;
  ControlFields control;
  std::vector<std::uint64_t> addresses;  // of the code that it names, and that an indirect branch may go to
};

// Throws Unknown and InputError.
Statement parse_statement(const CodeLine& line, const Layout& layout);

}  // namespace gpusim::isa::sass
