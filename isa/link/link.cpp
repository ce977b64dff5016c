#include "isa/link/link.hpp"

#include <fmt/format.h>

#include <map>

#include "isa/ir/values.hpp"
#include "isa/link/symbols.hpp"
#include "isa/support/files.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa {
namespace {

bool is_defined(const Function& function) { return !function.blocks.empty() || !function.unsupported.empty(); }
bool is_defined(const Variable& variable) { return !variable.is_extern; }

bool agree(const Function&, const Function&) { return true; }
bool agree(const Variable& a, const Variable& b) { return a.space == b.space; }

std::string defined_twice(const std::string& symbol, const std::string& first_file, const std::string& file) {
  if (tidy_path(first_file) == tidy_path(file))
    return fmt::format("'{}' is defined twice, because this file is given twice; give it once", demangled(symbol));
  return fmt::format("'{}' is defined twice: in {} and in {}; keep one, or make it private to its file",
                     demangled(symbol), first_file, file);
}

// The functions, or the variables, of all files.
template <class Symbol>
class SymbolTable {
 public:
  SymbolTable(const Program& whole, std::vector<Symbol>& symbols) : whole_(whole), symbols_(symbols) {}

  // Gives the index of each in the joined program. Their contents follow with define().
  std::vector<std::uint32_t> declare(const std::vector<Symbol>& own) {
    std::vector<std::uint32_t> indices;
    for (const Symbol& symbol : own) {
      const std::uint32_t next = files_.size();
      indices.push_back(symbol.is_local ? next : public_.emplace(symbol.name, next).first->second);
      if (indices.back() == next) files_.emplace_back();
    }
    symbols_.resize(files_.size());
    first_files_.resize(files_.size());
    return indices;
  }

  void define(std::uint32_t index, Symbol symbol, const std::string& file) {
    if (!first_files_[index].empty() && !agree(symbols_[index], symbol)) {
      throw error_at(whole_, symbol.location,
                     fmt::format("'{}' is in one memory space in {} and in another in {}; declare it alike in both",
                                 demangled(symbol.name), first_files_[index], file));
    }
    if (first_files_[index].empty()) first_files_[index] = file;
    if (files_[index] && is_defined(symbol)) {
      if (symbol.is_weak) return;
      if (!symbols_[index].is_weak)
        throw error_at(whole_, symbol.location, defined_twice(symbol.name, *files_[index], file));
    }
    if (is_defined(symbol)) files_[index] = file;
    if (is_defined(symbol) || !files_[index]) symbols_[index] = std::move(symbol);
  }

  // Private symbols of different files may share a name, which the text form could not tell apart.
  void make_names_unique() {
    for (std::uint32_t index = 0; index < symbols_.size(); ++index) {
      std::string& name = symbols_[index].name;
      while (public_.emplace(name, index).first->second != index) name += "$";
    }
  }

 private:
  const Program& whole_;
  std::vector<Symbol>& symbols_;
  std::map<std::string, std::uint32_t> public_;
  std::vector<std::optional<std::string>> files_;  // that define them
  std::vector<std::string> first_files_;           // that name them
};

}  // namespace

Program link(std::vector<Program> units) {
  if (units.size() == 1) return std::move(units[0]);
  Program whole;
  SymbolTable functions(whole, whole.functions);
  SymbolTable variables(whole, whole.variables);
  for (Program& unit : units) {
    const std::string file = unit.files.empty() ? "an unnamed file" : unit.files[0];
    if (unit.allocated)
      throw error_at(
          unit, unit.functions.empty() ? SourceLocation{} : unit.functions[0].location,
          fmt::format("{} is allocated already, so it runs alone and cannot be linked; give its source, or an object "
                      "from `gpusim compile -c`",
                      file));
    const std::size_t first_file = whole.files.size();
    whole.files.insert(whole.files.end(), unit.files.begin(), unit.files.end());
    const std::vector<std::uint32_t> function_indices = functions.declare(unit.functions);
    const std::vector<std::uint32_t> variable_indices = variables.declare(unit.variables);
    const auto renumber = [&](Operand& symbol) {
      symbol.index = (symbol.kind == OperandKind::Function ? function_indices : variable_indices)[symbol.index];
    };
    for (std::size_t i = 0; i < unit.functions.size(); ++i) {
      Function& function = unit.functions[i];
      for_each_symbol(function, [&](Operand& symbol, SourceLocation) { renumber(symbol); });
      function.location.file += first_file;
      function.linkage.unit = &unit - units.data();
      const auto relocate = [&](Instruction& instruction) {
        instruction.location.file += first_file;
        instruction.location.ptx_file += first_file;
        instruction.location.caller_file += first_file;
      };
      for_each_instruction(function, relocate);
      for (ObjectCode& code : function.linkage.code) for_each_instruction(code, relocate);
      functions.define(function_indices[i], std::move(function), file);
    }
    for (std::size_t i = 0; i < unit.variables.size(); ++i) {
      for (Relocation& relocation : unit.variables[i].relocations) renumber(relocation.target);
      unit.variables[i].location.file += first_file;
      variables.define(variable_indices[i], std::move(unit.variables[i]), file);
    }
  }
  functions.make_names_unique();
  variables.make_names_unique();
  return whole;
}

}  // namespace gpusim::isa
