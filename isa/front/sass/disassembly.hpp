// A cubin as `nvdisasm -hex -gi` prints it: its sections, its symbols and the lines of its code.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa::sass {

inline constexpr std::uint32_t kInstructionBytes = 16;

struct CodeLine {
  std::string text;  // without the semicolon
  std::uint64_t low_word = 0;
  std::uint64_t high_word = 0;
  SourceLocation location;  // its file is an index into Disassembly::files
  bool has_label = false;
};

// Bytes of a section that depend on where symbols lie.
struct Reference {
  std::uint64_t offset = 0;
  int bytes = 0;
  std::string expression;
};

struct Section {
  std::string name;
  std::uint64_t size = 0;
  std::vector<std::uint8_t> bytes;  // zeros follow
  std::vector<Reference> references;
  std::vector<CodeLine> code;
  std::uint32_t barriers = 0;  // where the cubin is too old to have an attribute for them
  std::uint32_t registers = 0;
};

struct Symbol {
  std::optional<std::size_t> section;  // none if it is defined elsewhere
  std::uint64_t offset = 0;
  std::string size;  // an expression
  bool is_object = false;
  bool is_kernel = false;
};

struct Disassembly {
  int sm = 0;                      // 90 for sm_90
  bool is_specific = false;        // as sm_90a is
  std::vector<std::string> files;  // the first names the disassembly itself
  std::vector<Section> sections;
  std::map<std::string, Symbol, std::less<>> symbols;

  const Section* find_section(std::string_view name) const;
};

// Throws InputError.
Disassembly parse_disassembly(std::string_view text, const std::string& file);

// The value of sums such as `32@lo((k + .L_x_1@srel))`. Throws InputError.
using SymbolAddress = std::function<std::uint64_t(std::string_view name, bool is_generic)>;
std::uint64_t evaluate(const Disassembly& module, std::string_view expression, const SymbolAddress& address_of);
// The same where a symbol stands for its offset in its section.
std::uint64_t evaluate_offsets(const Disassembly& module, std::string_view expression);

// Decimal or hexadecimal, with a sign.
std::optional<std::uint64_t> parse_bits(std::string_view text);

}  // namespace gpusim::isa::sass
