// One instruction of AMDGCN assembly, taken apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/front/vendor/unknown_forms.hpp"

namespace gpusim::isa::amdgcn {

// The special registers lie behind the numbered ones, where the encoding has them. SCC is a predicate behind those.
inline constexpr std::uint32_t kVcc = 106, kM0 = 124, kExec = 126, kScc = 128;
inline constexpr std::uint32_t kVectorRegisters = 256;

enum class TermKind : std::uint8_t { Register, Null, Off, Integer, Real, Expression };

struct Term {
  TermKind kind = TermKind::Integer;
  Bank bank = Bank::Vector;
  std::uint32_t index = 0;
  std::uint32_t count = 1;  // of registers
  std::uint64_t bits = 0;
  double real = 0;
  std::string text;
  bool negate = false, absolute = false, extends_sign = false;
  bool is_high = false;  // v1.h
};

// Such as glc, offset:16, op_sel:[0,1] or vmcnt(0).
struct Modifier {
  std::string name;
  std::string value;  // without its brackets
  bool is_taken = false;
};

struct Statement {
  std::string mnemonic;  // without the suffix that names its encoding
  std::vector<Term> terms;
  std::vector<Modifier> modifiers;
};

// Two for a pair that issues together. Throws Unknown.
std::vector<Statement> parse_statements(std::string_view text);

// The size of an instruction's encoding, as far as its text shows it.
std::uint32_t encoded_bytes(std::string_view text);

}  // namespace gpusim::isa::amdgcn
