#include "sim/input/captured_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "isa/front/data_fields.hpp"
#include "isa/ir/values.hpp"
#include "isa/link/placement.hpp"
#include "isa/support/words.hpp"
#include "sim/input/buffer_plan.hpp"
#include "sim/input/kernel_names.hpp"

namespace gpusim::sim {
namespace {

// The bracketed list at the end of a signature.
std::string_view parameter_list(std::string_view signature) {
  int depth = 0;
  for (std::size_t at = signature.size(); at-- > 0;) {
    depth += signature[at] == ')' ? 1 : signature[at] == '(' ? -1 : 0;
    if (depth == 0) return signature.substr(at);
  }
  return signature;
}

bool is_function(const isa::Program& program, const isa::Operand& operand) {
  return operand.kind == isa::OperandKind::Function && !program.functions[operand.index].is_kernel;
}

bool is_virtual_table(const isa::Variable& variable) {
  return variable.name.starts_with("_ZTV") || variable.name.starts_with("_ZTC");
}

bool takes_addresses_of_functions(const isa::Program& program) {
  bool takes = false;
  for (const isa::Variable& variable : program.variables) {
    if (is_virtual_table(variable) || variable.name == isa::kCallTable) continue;
    for (const isa::Relocation& relocation : variable.relocations) takes |= is_function(program, relocation.target);
  }
  for (const isa::Function& function : program.functions) {
    for_each_instruction(function, [&](const isa::Instruction& user) {
      for (const isa::Operand& source : std::span(user.sources).subspan(is_direct_call(user) ? 1 : 0))
        takes |= is_function(program, source);
    });
  }
  return takes;
}

// Static variables of one name are captured by their symbols, which differ between builds but hold the names of their
// files, as in __nv_static_26__18248f9f_9_caller_cu_main_own.
void find_among_namesakes(const isa::Program& program, isa::DataSpec& entry) {
  std::vector<std::string> namesakes, of_its_file;
  for (const isa::Variable& variable : program.variables) {
    if (plain_name(variable.name) != plain_name(entry.name)) continue;
    namesakes.push_back(variable.name);
    const std::string& unit = program.files.at(variable.location.file);
    std::string file = std::filesystem::path(unit.substr(0, unit.rfind(" (as PTX)"))).filename().string();
    std::ranges::replace_if(file, std::not_fn(is_word_character), '_');
    if (entry.name.find(fmt::format("_{}_{}_", file.size(), file)) != std::string::npos)
      of_its_file.push_back(variable.name);
  }
  if (namesakes.empty()) return;
  if (of_its_file.size() != 1) {
    refuse_data(
        entry, entry.position,
        fmt::format("several files had a '{}', and none has the name that this one's had; keep the names of the "
                    "files, or remove this entry",
                    plain_name(entry.name)));
  }
  entry.name = of_its_file.front();
}

// What other data points to stays, as plain memory.
void drop_lost_variables(Input& input) {
  std::vector<isa::DataSpec> kept;
  for (isa::DataSpec& entry : input.launch.globals) {
    if (find_variable(input.program, entry.name) == nullptr) find_among_namesakes(input.program, entry);
    if (find_variable(input.program, entry.name) != nullptr) {
      kept.push_back(std::move(entry));
      continue;
    }
    input.notes.push_back(fmt::format("the capture has a variable '{}', which this program lacks", entry.name));
    if (entry.address && entry.is_buffer()) input.launch.memory.push_back(std::move(entry));
  }
  input.launch.globals = std::move(kept);
}

}  // namespace

void fit_capture(Input& input) {
  if (input.launch.captured.empty()) return;
  if (!input.program.allocated) drop_lost_variables(input);
  const isa::Function& kernel = choose_kernel(input.program, input.launch.kernel);
  for (const std::string& note :
       {change_of_parameters(kernel, input.launch), caveat_of_function_pointers(input.program)}) {
    if (!note.empty()) input.notes.push_back(note);
  }
}

void pin_variables(Input& input) {
  isa::SymbolBases& bases = input.vendor.bases;
  for (const isa::DataSpec& entry : input.launch.globals) {
    const std::optional<std::uint64_t> address = plan_address(entry);
    const isa::Variable* variable = address ? find_variable(input.program, entry.name) : nullptr;
    if (variable != nullptr) bases.pinned[variable->name] = *address;
  }
  // A kernel may call through a captured pointer, so it needs the functions that only other kernels name.
  const bool is_needed = !bases.pinned.empty() || !input.launch.captured.empty();
  if (is_needed && !input.program.allocated && !input.vendor.lacks_virtual_code)
    isa::place_symbols(input.program, bases);
}

std::string change_of_parameters(const isa::Function& kernel, const isa::LaunchSpec& launch) {
  // The symbol of an extern "C" kernel does not hold its types, and compilers differ in how they show them.
  const std::string own = demangled(kernel.name);
  if (!own.ends_with(')') || !launch.captured.ends_with(')') ||
      comparable_name(parameter_list(own)) == comparable_name(parameter_list(launch.captured)))
    return "";
  return fmt::format("the kernel's parameters have changed: the launch was captured from {}, and this is {}",
                     launch.captured, own);
}

std::string caveat_of_function_pointers(const isa::Program& program) {
  if (!takes_addresses_of_functions(program)) return "";
  return "the program takes addresses of __device__ functions; any that it had stored in arguments or memory are right "
         "only for the build that ran, so with another budget, compiler, GPU or source they may call other functions";
}

}  // namespace gpusim::sim
