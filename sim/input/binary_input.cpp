#include "sim/input/binary_input.hpp"

#include <algorithm>

#include "isa/front/ptx/ptx.hpp"
#include "isa/front/sass/import.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/toolchain/binaries.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

struct CodeModule {
  std::string text;  // a recording, or PTX
  isa::Program program;
};

// A library may hold hundreds of modules. A kernel's own name is part of its symbol, however that is mangled.
void keep_those_that_may_hold(const std::string& kernel, DeviceCode& code) {
  std::string_view name = std::string_view(kernel).substr(0, kernel.find_first_of("<("));
  name.remove_prefix(name.find_last_of(": ") + 1);
  const auto lacks_it = [&](const std::string& bytes) { return bytes.find(name) == std::string::npos; };
  if (std::ranges::all_of(code.cubins, lacks_it) && std::ranges::all_of(code.ptx, lacks_it)) return;
  std::erase_if(code.cubins, lacks_it);
  std::erase_if(code.ptx, lacks_it);
}

// Several modules may each have a copy of a template's instance.
std::string choose_among(const std::vector<CodeModule>& modules, const fs::path& file, const std::string& wanted) {
  isa::Program all{.files = {file.string()}};
  for (const CodeModule& module : modules) {
    for (const isa::Function& function : module.program.functions) {
      if (function.is_kernel && std::ranges::count(all.functions, function.name, &isa::Function::name) == 0)
        all.functions.emplace_back(function).location = {};
    }
  }
  require_a_kernel(all, wanted);
  return choose_kernel(all, wanted).name;
}

CodeModule* holder_of(std::vector<CodeModule>& modules, const std::string& kernel) {
  const auto found = std::ranges::find_if(modules, [&](const CodeModule& module) {
    return std::ranges::count(module.program.functions, kernel, &isa::Function::name) != 0;
  });
  return found == modules.end() ? nullptr : &*found;
}

CodeModule declared(std::string recording, const std::string& name) {
  isa::Program program = isa::sass::declare_kernels(isa::sass::parse_disassembly(recording, name));
  return {std::move(recording), std::move(program)};
}

bool is_recording(const fs::path& file) { return lower_case(file.extension().string()) == ".sass"; }

}  // namespace

bool is_machine_code(const fs::path& file) { return is_recording(file) || is_binary(file); }

isa::Program read_machine_code(const fs::path& file, const std::string& kernel, std::optional<int> gpu,
                               VendorInput& vendor) {
  std::vector<CodeModule> built, portable;
  if (is_recording(file)) {
    built.push_back(declared(read_text_file(file), file.string()));
  } else {
    DeviceCode code = extract_device_code(file, gpu);
    keep_those_that_may_hold(kernel, code);
    for (const std::string& cubin : code.cubins)
      built.push_back(declared(disassemble(cubin, file.string()), file.string()));
    for (const std::string& ptx : code.ptx) portable.push_back({ptx, isa::parse_ptx(ptx, file.string() + " (as PTX)")});
  }
  const std::string name = choose_among(built.empty() ? portable : built, file, kernel);
  CodeModule *machine = holder_of(built, name), *ptx = holder_of(portable, name);
  vendor.built_file = file.string();
  if (machine != nullptr) vendor.built = std::make_shared<const std::string>(std::move(machine->text));
  if (ptx != nullptr) vendor.units.push_back({file, std::move(ptx->text)});
  vendor.has_only_machine_code = ptx == nullptr;
  return std::move((ptx != nullptr ? ptx : machine)->program);
}

}  // namespace gpusim::sim
