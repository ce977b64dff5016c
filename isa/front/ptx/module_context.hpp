// What the functions of one module share while they are translated: its symbols and its source lines.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "isa/front/ptx/syntax.hpp"

namespace gpusim::isa::ptx {

// What a call must match.
struct CallShape {
  bool is_kernel = false;
  std::size_t argument_words = 0, result_words = 0;
};

class ModuleContext {
 public:
  // Enters every function, without its body, and every variable into `program`.
  ModuleContext(const SourceText& source, const Module& module, Program& program);

  const SourceText& source() const { return source_; }
  const Program& program() const { return program_; }

  // Whether any of its functions names the shared memory of another block.
  bool maps_addresses() const { return maps_addresses_; }

  const Declaration* find_variable(std::string_view name) const;
  // The index in the program. A function that is declared and then defined has one.
  std::optional<std::uint32_t> find_function(std::string_view name) const;
  bool is_defined(std::uint32_t function) const { return defined_.contains(function); }
  CallShape shape_of(std::uint32_t function) const { return defined_.at(function); }
  std::vector<std::string> names() const;

  // The address, in its own space, of a variable of the module or of a function.
  Operand address_of(const Declaration& variable, std::uint64_t offset = 0);
  // The same for memory that the driver would provide. Shared memory of 0 bytes is the launch's dynamic part.
  Operand driver_variable(const std::string& name, Space space, std::uint64_t bytes);

  SourceLocation location_of(std::optional<std::uint32_t> origin, Position position) const;

 private:
  void add_function(const Routine& routine);
  void add_variable(const Declaration& variable);
  void add_relocations(const Declaration& variable);
  void add_locations(const Module& module);

  const SourceText& source_;
  Program& program_;
  std::map<std::string_view, const Declaration*> variables_;
  std::map<const Declaration*, std::uint32_t> variable_indices_;
  std::map<std::string, std::uint32_t> variables_by_name_;
  std::map<std::string_view, std::uint32_t> functions_;
  std::map<std::uint32_t, CallShape> defined_;
  std::vector<SourceLocation> locations_;  // beside Module::origins
  bool maps_addresses_ = false;
};

}  // namespace gpusim::isa::ptx
