#include "isa/link/extract_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "isa/link/placement.hpp"
#include "isa/link/symbols.hpp"
#include "isa/support/error.hpp"
#include "isa/support/symbol_names.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa {
namespace {

constexpr std::uint32_t kUnreached = ~std::uint32_t{0};

class Extractor {
 public:
  explicit Extractor(const Program& whole)
      : whole_(whole), functions_(whole.functions.size(), kUnreached), variables_(whole.variables.size(), kUnreached) {
    result_.files = whole.files;
    result_.is_placed = whole.is_placed;
  }

  Program run(std::uint32_t kernel) {
    reach(Operand::function(kernel), whole_.functions[kernel].location);
    for (std::size_t function = 0, variable = 0;
         function < result_.functions.size() || variable < result_.variables.size();) {
      if (function < result_.functions.size()) {
        follow_function(function++);
      } else {
        follow_variable(variable++);
      }
    }
    if (!problems_.empty()) throw InputError(fmt::format("{}", fmt::join(problems_, "\n")));
    for (std::uint32_t index = 0; index < variables_.size(); ++index) {
      const Variable& variable = whole_.variables[index];
      if (variables_[index] != kUnreached || variable.is_extern ||
          (variable.space != Space::Global && variable.space != Space::Constant))
        continue;
      result_.variables.emplace_back(variable).relocations.clear();
    }
    return std::move(result_);
  }

 private:
  void follow_function(std::size_t index) {
    Function function = std::move(result_.functions[index]);
    problems_.insert(problems_.end(), function.unsupported.begin(), function.unsupported.end());
    if (!function.linkage.is_separate) function.linkage.code.clear();
    for_each_symbol(function, [&](Operand& symbol, SourceLocation user) {
      symbol.index = reach(symbol, user.line != 0 ? user : function.location);
    });
    if (whole_.is_placed) reach_call_table(function);
    result_.functions[index] = std::move(function);
  }

  void reach_call_table(const Function& caller) {
    const auto table = std::ranges::find(whole_.variables, kCallTable, &Variable::name);
    if (table == whole_.variables.end()) return;
    for_each_instruction(caller, [&](const Instruction& call) {
      if (call.opcode == Opcode::Call && !is_direct_call(call))
        reach(Operand::variable(table - whole_.variables.begin(), Width::Pair), call.location);
    });
  }

  void follow_variable(std::size_t index) {
    std::vector<Relocation> relocations = result_.variables[index].relocations;
    for (Relocation& relocation : relocations)
      relocation.target.index = reach(relocation.target, result_.functions[0].location);
    result_.variables[index].relocations = std::move(relocations);
  }

  std::uint32_t reach(const Operand& symbol, SourceLocation user) {
    const bool is_function = symbol.kind == OperandKind::Function;
    std::uint32_t& index = (is_function ? functions_ : variables_)[symbol.index];
    if (index != kUnreached) return index;
    if (is_function) {
      index = result_.functions.size();
      const Function& function = result_.functions.emplace_back(whole_.functions[symbol.index]);
      if (function.blocks.empty() && function.unsupported.empty())
        report_undefined("function", function.name, user, defined_functions());
    } else {
      index = result_.variables.size();
      const Variable& variable = result_.variables.emplace_back(whole_.variables[symbol.index]);
      if (variable.is_extern && variable.space != Space::Shared) report_undefined("variable", variable.name, user);
    }
    return index;
  }

  std::vector<std::string> defined_functions() const {
    std::vector<std::string> names;
    for (const Function& function : whole_.functions) {
      if (!function.is_kernel && !function.blocks.empty()) names.push_back(demangled(function.name));
    }
    return names;
  }

  void report_undefined(std::string_view kind, const std::string& name, SourceLocation user,
                        std::span<const std::string> defined = {}) {
    const std::string message =
        name.starts_with("__cudaCDP")
            ? fmt::format("'{}' is a call of dynamic parallelism, which gpusim cannot run", name)
            : fmt::format("the {} '{}' is used but not defined; give the file that defines it too{}", kind,
                          demangled(name), near_miss(demangled(name), defined));
    problems_.emplace_back(error_at(whole_, user, message).what());
  }

  const Program& whole_;
  std::vector<std::uint32_t> functions_;
  std::vector<std::uint32_t> variables_;
  std::vector<std::string> problems_;
  Program result_;
};

}  // namespace

Program extract_kernel(const Program& program, const std::string& kernel) {
  const auto found = std::ranges::find_if(program.functions, [&](const Function& function) {
    return function.is_kernel && (kernel.empty() || function.name == kernel);
  });
  if (found == program.functions.end())
    throw InputError(kernel.empty() ? "the program has no kernel"
                                    : fmt::format("the program has no kernel '{}'", kernel));
  return Extractor(program).run(found - program.functions.begin());
}

}  // namespace gpusim::isa
