// An AMDGCN assembly file as LLVM writes it: its code and data with addresses, and its kernels' descriptors.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/address_space.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa::amdgcn {

struct CodeLine {
  std::string text;
  std::uint64_t address = 0;
  std::uint64_t function = 0;  // the address of the one that it is in
  SourceLocation location;
  bool is_spill = false;  // by LLVM's comment
};

// Bytes of a variable that the loader fills in.
struct Reference {
  std::uint64_t offset = 0;
  int bytes = 0;
  std::string expression;
};

// The .amdhsa_ directives of a kernel, without that prefix.
struct Descriptor {
  std::map<std::string, std::string, std::less<>> fields;
  std::optional<std::uint32_t> occupancy;  // from LLVM's comment

  // Throws InputError if the field is not a plain count.
  std::uint32_t count(std::string_view field, std::uint32_t by_default = 0) const;
};

struct Assembly {
  std::vector<std::string> files;                      // the first is the one that was read
  std::string processor;                               // such as gfx90a
  std::string producer;                                // the first .ident
  std::vector<CodeLine> code;                          // by address
  std::vector<Variable> variables;                     // by address
  std::multimap<std::uint64_t, Reference> references;  // by the address of their variable
  std::map<std::string, std::uint64_t, std::less<>> symbols;
  std::map<std::string, Descriptor> kernels;
  std::string metadata;  // YAML, after blank lines that keep its line numbers

  // The address of the symbol that an expression leads to. Both throw Unknown.
  std::uint64_t subject_of(std::string_view expression) const;
  // `place` is the address of the bytes that hold the result.
  std::uint64_t evaluate(std::string_view expression, std::uint64_t place) const;
};

// A code object finds its data by their distance from its code, so it moves as a whole: to `bases.variables`, or to
// where its pinned variables need it. Throws InputError.
Assembly parse_assembly(std::string_view text, const std::string& file, const SymbolBases& bases = {});

}  // namespace gpusim::isa::amdgcn
