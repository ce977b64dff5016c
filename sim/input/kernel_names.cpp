#include "sim/input/kernel_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

bool is_defined_kernel(const isa::Function& function) { return function.is_kernel && !function.blocks.empty(); }

[[noreturn]] void refuse_with_list(const std::string& heading, const std::vector<const isa::Function*>& kernels) {
  std::vector<std::string> signatures;
  signatures.reserve(kernels.size());
  for (const isa::Function* kernel : kernels) signatures.push_back(signature(*kernel));
  if (signatures.empty()) throw InputError(heading);
  throw InputError({fmt::format("{}\n  {}", heading, fmt::join(signatures, "\n  ")),
                    fmt::format("{} {}{}", heading, signatures.front(), signatures.size() > 1 ? ", ..." : "")});
}

}  // namespace

std::string signature(const isa::Function& kernel) {
  if (std::string name = demangled(kernel.name); name != kernel.name) return name;
  std::vector<std::string> types;
  for (const isa::Parameter& parameter : kernel.parameters) {
    types.push_back(parameter.type == isa::Type::None ? fmt::format("{} bytes", parameter.bytes)
                                                      : std::string(name_of(parameter.type)));
  }
  return fmt::format("{}({})", kernel.name, fmt::join(types, ", "));
}

std::string comparable_name(std::string_view name) {
  std::string result(name);
  for (const std::string_view prefix : {"cub::CUB_", "thrust::THRUST_"}) {
    for (std::size_t at = 0; (at = result.find(prefix, at)) != std::string::npos;) {
      at += prefix.size();
      result.erase(at, result.find(':', at) - at);
    }
  }
  std::erase(result, ' ');
  return result;
}

bool answers_to(const std::string& symbol, std::string_view wanted) {
  const std::string plain = plain_name(symbol);
  const std::string tail = "::" + comparable_name(wanted);
  const auto matches = [&](std::string_view name) { return ("::" + comparable_name(name)).ends_with(tail); };
  return symbol == wanted || matches(demangled(symbol)) || matches(plain) || matches(without_template_arguments(plain));
}

bool answers_in_any_case(const std::string& symbol, std::string_view wanted) {
  return answers_to(lower_case(plain_name(symbol)), lower_case(wanted));
}

std::optional<std::size_t> match_symbol(std::string_view wanted, std::span<const std::string> symbols) {
  std::vector<std::size_t> other_case;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    if (answers_to(symbols[i], wanted)) return i;
    if (answers_in_any_case(symbols[i], wanted)) other_case.push_back(i);
  }
  return other_case.size() == 1 ? std::optional(other_case[0]) : std::nullopt;
}

const isa::Variable* find_variable(const isa::Program& program, std::string_view wanted) {
  const isa::Variable* found = nullptr;
  for (const isa::Variable& variable : program.variables) {
    if (variable.space != isa::Space::Global && variable.space != isa::Space::Constant) continue;
    if (variable.name == wanted || plain_name(variable.name) == wanted) return &variable;
    if (found == nullptr && answers_to(variable.name, wanted)) found = &variable;
  }
  return found;
}

std::string shortest_name(const isa::Program& program, const isa::Function& kernel) {
  const std::string plain = plain_name(kernel.name);
  const auto answers = [&](const isa::Function& other) { return other.is_kernel && answers_to(other.name, plain); };
  return std::ranges::count_if(program.functions, answers) == 1 ? plain : kernel.name;
}

std::string shortest_name(const isa::Program& program, const isa::Variable& variable) {
  const std::string plain = plain_name(variable.name);
  const auto is_namesake = [&](const isa::Variable& other) {
    return other.name != variable.name && plain_name(other.name) == plain;
  };
  return std::ranges::any_of(program.variables, is_namesake) ? variable.name : plain;
}

void require_a_kernel(const isa::Program& program, std::string_view wanted) {
  if (std::ranges::any_of(program.functions, is_defined_kernel)) return;
  // The error points to the function that was most likely meant as the kernel.
  const isa::Function* meant = nullptr;
  for (const isa::Function& function : program.functions) {
    if (function.blocks.empty()) continue;
    if (answers_to(function.name, wanted) || (meant == nullptr && function.location.file == 0)) meant = &function;
  }
  throw error_at(program, meant != nullptr ? meant->location : isa::SourceLocation{0, 1, 1},
                 "the program has no kernel; expected `kernel` in .isa, `.entry` in PTX or `__global__` in source, "
                 "where a template needs an explicit instantiation");
}

const isa::Function& choose_kernel(const isa::Program& program, std::string_view wanted) {
  require_a_kernel(program, wanted);
  std::vector<const isa::Function*> kernels, matches, other_case;
  std::vector<std::string> names;
  for (const isa::Function& function : program.functions) {
    if (!is_defined_kernel(function)) continue;
    if (function.name == wanted) return function;
    kernels.push_back(&function);
    names.push_back(plain_name(function.name));
    if (wanted.empty() || answers_to(function.name, wanted)) matches.push_back(&function);
    if (answers_in_any_case(function.name, wanted)) other_case.push_back(&function);
  }
  if (matches.empty()) matches = other_case;
  if (matches.size() == 1) return *matches.front();
  if (wanted.empty())
    refuse_with_list(fmt::format("the program has {} kernels; choose one with --kernel:", kernels.size()), kernels);
  if (!matches.empty()) refuse_with_list(fmt::format("'{}' names {} kernels:", wanted, matches.size()), matches);
  const std::optional<std::string> hint = did_you_mean(wanted, names);
  refuse_with_list(fmt::format("there is no kernel '{}'; {}the kernels are:", wanted, hint ? *hint + " " : ""),
                   kernels);
}

}  // namespace gpusim::sim
