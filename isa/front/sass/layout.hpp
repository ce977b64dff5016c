// Does the driver's work of loading a cubin: gives its code and its variables addresses, and fills in references.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/front/sass/disassembly.hpp"
#include "isa/ir/address_space.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa::sass {

class Layout {
 public:
  // The module must outlive it. Throws InputError.
  Layout(const Disassembly& module, const SymbolBases& bases);

  const Disassembly& module() const { return module_; }
  // Those in global memory, and the user's in constant memory.
  const std::vector<Variable>& variables() const { return variables_; }
  std::uint64_t end_of_globals() const { return end_of_globals_; }
  std::uint64_t address_of(const Section& code) const { return starts_[&code - module_.sections.data()]; }
  std::uint64_t evaluate(std::string_view expression) const;
  std::vector<std::uint8_t> contents(const Section& section) const;

  // The section of code that holds an address.
  const Section* code_at(std::uint64_t address) const;
  // The function that another module or the driver would have to supply, if this address stands for one.
  std::optional<std::string> undefined_at(std::uint64_t address) const;

 private:
  void place_variables(std::size_t section, Space space, const SymbolBases& bases);
  std::uint64_t address_of(std::string_view name, bool is_generic) const;

  const Disassembly& module_;
  std::vector<std::uint64_t> starts_;  // by section; 0 for data
  std::vector<Variable> variables_;
  std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> variable_at_;  // by section and offset
  std::map<std::string, std::uint64_t, std::less<>> undefined_;
  std::uint64_t end_of_globals_;
};

}  // namespace gpusim::isa::sass
