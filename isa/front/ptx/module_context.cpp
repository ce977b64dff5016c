#include "isa/front/ptx/module_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "isa/front/library_files.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::ptx {
namespace {

std::vector<Parameter> kernel_parameters(const Routine& kernel) {
  std::vector<Parameter> parameters;
  std::uint32_t end = 0;
  for (const std::string_view name : kernel.parameters) {
    const Declaration& declared = kernel.scopes[0].names.at(name);
    const std::uint32_t offset = round_up(end, declared.alignment);
    const Type type = declared.is_array || declared.components > 1 ? Type::None : declared.type;
    parameters.push_back({std::string(name), type, offset, static_cast<std::uint32_t>(declared.bytes)});
    end = offset + declared.bytes;
  }
  return parameters;
}

// The PTX itself is the first of the program's files.
SourceLocation in_ptx(Position position) { return {0, position.line, position.column}; }

}  // namespace

ModuleContext::ModuleContext(const SourceText& source, const Module& module, Program& program)
    : source_(source), program_(program) {
  add_locations(module);
  for (const Routine& routine : module.routines) add_function(routine);
  for (const auto& [alias, target] : module.aliases) {
    const auto function = find_function(target.text);
    if (!function) source.refuse(target.position, fmt::format("there is no function '{}'", target.text));
    functions_[alias] = *function;
  }
  for (const Declaration& variable : module.variables) {
    const Declaration*& known = variables_[variable.name];
    if (known != nullptr && !known->is_extern && !variable.is_extern) {
      source.refuse(variable.position, fmt::format("'{}' is defined twice", variable.name));
    }
    if (known == nullptr || known->is_extern) known = &variable;
  }
  for (const Declaration& variable : module.variables) {
    if (variables_[variable.name] == &variable && variable.type != Type::None) add_variable(variable);
  }
  for (const Declaration& variable : module.variables) add_relocations(variable);
}

void ModuleContext::add_locations(const Module& module) {
  program_.files.push_back(source_.file);
  std::map<std::uint32_t, std::uint32_t> indices;
  std::set<std::uint32_t> libraries;
  for (const auto& [number, path] : module.files) {
    indices[number] = program_.files.size();
    program_.files.push_back(path);
    if (is_library_file(path)) libraries.insert(number);
  }
  for (const Origin& origin : module.origins) {
    if (origin.inlined_at && libraries.contains(origin.file)) {
      locations_.push_back(locations_[*origin.inlined_at]);
    } else {
      locations_.push_back(indices.contains(origin.file)
                               ? SourceLocation{indices[origin.file], origin.line, origin.column}
                               : SourceLocation{});
      if (!origin.inlined_at) continue;
      locations_.back().caller_file = locations_[*origin.inlined_at].file;
      locations_.back().caller_line = locations_[*origin.inlined_at].line;
    }
  }
}

SourceLocation ModuleContext::location_of(std::optional<std::uint32_t> origin, Position position) const {
  if (!origin || locations_[*origin].line == 0) return in_ptx(position);
  SourceLocation location = locations_[*origin];
  location.ptx_line = position.line;
  return location;
}

void ModuleContext::add_function(const Routine& routine) {
  maps_addresses_ |=
      std::ranges::any_of(routine.statements, [](const Statement& one) { return one.text.starts_with("mapa."); });
  const auto [entry, added] = functions_.try_emplace(routine.name, program_.functions.size());
  const std::uint32_t index = entry->second;
  if (added) program_.functions.emplace_back();
  if (!added && !routine.has_body) return;
  const auto words = [&](const std::vector<std::string_view>& parameters) {
    std::size_t total = 0;
    for (const std::string_view name : parameters) {
      const auto found = routine.scopes[0].names.find(name);
      if (found == routine.scopes[0].names.end() || found->second.type == Type::None) {
        source_.refuse(routine.position, fmt::format("the parameter '{}' must be a plain value or an array", name));
      }
      total += divide_up(found->second.bytes, 4);
    }
    return total;
  };
  const CallShape shape{routine.is_kernel, words(routine.parameters), words(routine.results)};
  if (routine.has_body && !defined_.emplace(index, shape).second) {
    source_.refuse(routine.position, fmt::format("'{}' is defined twice", routine.name));
  }
  Function& function = program_.functions[index];
  function.name = routine.name;
  function.is_kernel = routine.is_kernel;
  function.is_local = routine.is_local && routine.has_body;
  function.is_weak = routine.is_weak;
  function.linkage.is_optimised = true;
  function.directives = routine.directives;
  function.location = in_ptx(routine.position);
  if (routine.is_kernel) function.parameters = kernel_parameters(routine);
}

void ModuleContext::add_variable(const Declaration& variable) {
  const auto index = static_cast<std::uint32_t>(program_.variables.size());
  // Several functions may each have a variable of one name.
  std::string name(variable.name);
  while (!variables_by_name_.try_emplace(name, index).second) name += fmt::format("_{}", index);
  variable_indices_[&variable] = index;
  program_.variables.push_back({.name = name,
                                .space = variable.space,
                                .bytes = variable.bytes,
                                .alignment = variable.alignment,
                                .is_extern = variable.is_extern,
                                .is_local = variable.is_local,
                                .is_weak = variable.is_weak,
                                .initial = variable.initial,
                                .location = in_ptx(variable.position)});
}

void ModuleContext::add_relocations(const Declaration& variable) {
  for (const auto& [at, term] : variable.addresses) {
    Operand target;
    if (const auto function = find_function(term.name)) {
      target = Operand::function(*function);
    } else if (const Declaration* other = find_variable(term.name); other != nullptr && other->type != Type::None) {
      target = address_of(*other, term.constant.bits);
      target.width = Width::Pair;
    } else {
      source_.refuse(term.position, fmt::format("'{}' is not declared; {}", term.name, suggest(term.name, names())));
    }
    if (at + 8 > variable.bytes) source_.refuse(term.position, "an address needs 8 bytes");
    if (const auto own = variable_indices_.find(&variable); own != variable_indices_.end()) {
      Variable& holder = program_.variables[own->second];
      holder.initial.resize(std::max<std::size_t>(holder.initial.size(), at + 8));
      holder.relocations.push_back({at, target});
    }
  }
}

const Declaration* ModuleContext::find_variable(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second;
}

std::optional<std::uint32_t> ModuleContext::find_function(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> ModuleContext::names() const {
  std::vector<std::string> all;
  for (const auto& entry : variables_) all.emplace_back(entry.first);
  for (const auto& entry : functions_) all.emplace_back(entry.first);
  return all;
}

Operand ModuleContext::address_of(const Declaration& variable, std::uint64_t offset) {
  if (!variable_indices_.contains(&variable)) {
    add_variable(variable);
    // A parameter has an address only as a copy in the frame.
    if (variable.space == Space::Param) {
      program_.variables.back().space = Space::Local;
      program_.variables.back().bytes = round_up(variable.bytes, 4);
      program_.variables.back().alignment = std::max(variable.alignment, 4U);
    }
    if (find_variable(variable.name) != &variable) add_relocations(variable);
  }
  return Operand::variable(variable_indices_[&variable], width_of(address_type(variable.space)), offset);
}

Operand ModuleContext::driver_variable(const std::string& name, Space space, std::uint64_t bytes) {
  const auto [entry, added] = variables_by_name_.try_emplace(name, program_.variables.size());
  if (added)
    program_.variables.push_back(
        {.name = name, .space = space, .bytes = bytes, .alignment = 16, .is_extern = bytes == 0, .is_local = true});
  return Operand::variable(entry->second, width_of(address_type(space)));
}

}  // namespace gpusim::isa::ptx
