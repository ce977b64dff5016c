// A PTX module as it is written, before any name is looked up. Its strings point into the text.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/front/ptx/constants.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa::ptx {

// An operand.
struct Term {
  enum class Kind : std::uint8_t {
    Name,      // plus `constant`, where that is not zero
    Element,   // name[constant]
    Constant,  //
    Vector,    // {items}
    List,      // (items)
    Address,   // [items]
    Pair,      // a|b
  };
  Kind kind = Kind::Name;
  bool inverted = false;  // !name
  bool negated = false;   // -name
  std::string_view name;
  Constant constant;
  std::vector<Term> items;
  Position position;

  bool is_sink() const { return kind == Kind::Name && name == "_"; }
};

// A relocation: an address in a variable's initial contents.
struct AddressOf {
  std::uint64_t at = 0;
  Term target;
};

struct Declaration {
  std::string_view name;
  Position position;
  Space space = Space::None;     // None for a register
  Type type = Type::None;        // None for a texture, sampler or surface reference
  std::uint32_t components = 1;  // of a vector; a .b128 is two of .b64
  std::uint32_t alignment = 0;
  std::optional<std::uint32_t> range;  // %r<range>
  bool is_array = false;
  bool is_extern = false;
  bool is_local = true;  // invisible to other files
  bool is_weak = false;
  std::uint64_t bytes = 0;
  std::vector<std::uint8_t> initial;
  std::vector<AddressOf> addresses;
};

// A source position from .loc. `file` is a number that a .file directive gives.
struct Origin {
  std::uint32_t file = 0, line = 0, column = 0;
  std::optional<std::uint32_t> inlined_at;  // an index into Module::origins
};

struct Statement {
  enum class Kind : std::uint8_t { Instruction, Label, Declaration, NoUnroll };
  Kind kind = Kind::Instruction;
  std::string_view text;  // the opcode with its suffixes, or the name that is introduced
  Position position;
  std::uint32_t scope = 0;
  std::optional<std::uint32_t> origin;
  std::optional<Term> guard;
  std::vector<Term> operands;
};

// A pair of braces. A function's outermost is scope 0, which also holds its parameters.
struct Scope {
  std::uint32_t parent = 0;
  std::map<std::string_view, Declaration> names;
  std::map<std::string_view, Declaration> ranges;  // by prefix
  std::map<std::string_view, std::size_t> labels;  // to the index of the statement
  std::map<std::string_view, std::vector<Term>> branch_targets;
};

// A kernel or a device function.
struct Routine {
  std::string_view name;
  Position position;
  bool is_kernel = false;
  bool is_local = true;
  bool is_weak = false;
  bool has_body = false;
  bool no_unroll = false;
  Directives directives;
  std::vector<Token> refused_directives;
  std::vector<std::string_view> results, parameters;
  std::vector<Scope> scopes{1};
  std::vector<Statement> statements;
};

struct Module {
  std::vector<Declaration> variables;
  std::vector<Routine> routines;
  std::map<std::string_view, Token> aliases;
  std::map<std::uint32_t, std::string> files;
  std::vector<Origin> origins;
};

}  // namespace gpusim::isa::ptx
