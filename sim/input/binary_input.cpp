#include "sim/input/binary_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "isa/compile.hpp"
#include "isa/front/ptx/ptx.hpp"
#include "isa/front/sass/import.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/files.hpp"
#include "isa/support/symbol_names.hpp"
#include "isa/support/words.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/toolchain/binaries.hpp"
#include "sim/toolchain/code_objects.hpp"
#include "sim/toolchain/compile_amdgcn.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/disassemble_amdgcn.hpp"
#include "sim/toolchain/source_flags.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

struct CodeModule {
  std::string text;  // a recording, or PTX
  isa::Program program;
  std::string options;  // of PTX, for ptxas
};

std::vector<std::string> flags_among(const std::string& options) {
  return ptxas_flags({.words = {"-Xptxas=" + options}});
}

bool is_compiled_apart(const std::string& options) {
  return std::ranges::count(flags_among(options), kCompileOnly) != 0;
}

// A library may hold hundreds of modules. A kernel's own name is part of its symbol, however that is mangled.
void keep_those_that_may_hold(const std::string& kernel, DeviceCode& code) {
  std::string_view name = std::string_view(kernel).substr(0, kernel.find_first_of("<("));
  name.remove_prefix(name.find_last_of(": ") + 1);
  const auto lacks_it = [&](const std::string& bytes) { return bytes.find(name) == std::string::npos; };
  if (std::ranges::all_of(code.cubins, lacks_it) && std::ranges::all_of(code.ptx, lacks_it, &EmbeddedPtx::text)) return;
  std::erase_if(code.cubins, lacks_it);
  const bool is_linked = std::ranges::any_of(
      code.ptx, [&](const EmbeddedPtx& ptx) { return is_compiled_apart(ptx.options) && !lacks_it(ptx.text); });
  std::erase_if(code.ptx, [&](const EmbeddedPtx& ptx) {
    return lacks_it(ptx.text) && !(is_linked && is_compiled_apart(ptx.options));
  });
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

// What tells a kernel from another of its name, without the addresses that depend on the rest of the module.
std::string outline_of(const CodeModule& module, const isa::Function& kernel, bool is_built) {
  std::string outline;
  if (is_built && is_amdgcn_assembly(module.text)) {
    const isa::amdgcn::Assembly assembly = isa::amdgcn::parse_assembly(module.text, module.program.files[0]);
    const auto start = assembly.symbols.find(kernel.name);
    for (const isa::amdgcn::CodeLine& line : assembly.code) {
      if (start != assembly.symbols.end() && line.function == start->second)
        outline += line.text.substr(0, line.text.find(' '));
    }
    return outline;
  }
  if (is_built) {
    const isa::sass::Disassembly code = isa::sass::parse_disassembly(module.text, module.program.files[0]);
    if (const isa::sass::Section* section = code.find_section(".text." + kernel.name)) {
      for (const isa::sass::CodeLine& line : section->code)
        outline += line.text.substr(0, std::min(line.text.find("c[0x4]"), line.text.find('(')));
    }
    return outline;
  }
  for_each_instruction(kernel, [&](const isa::Instruction& instruction) {
    outline += fmt::format(";{}", static_cast<int>(instruction.opcode));
    for (const isa::Operand& source : instruction.sources)
      outline += fmt::format(" {}", source.is_immediate() ? source.bits : 0);
  });
  return outline;
}

CodeModule* holder_of(std::vector<CodeModule>& modules, const std::string& name, bool is_built, const fs::path& file) {
  std::vector<std::pair<CodeModule*, const isa::Function*>> holders;
  for (CodeModule& module : modules) {
    const auto kernel = std::ranges::find(module.program.functions, name, &isa::Function::name);
    if (kernel != module.program.functions.end()) holders.emplace_back(&module, &*kernel);
  }
  std::set<std::string> outlines;
  if (holders.size() > 1) {
    for (const auto& [module, kernel] : holders) outlines.insert(outline_of(*module, *kernel, is_built));
  }
  if (outlines.size() > 1) {
    throw InputError(fmt::format("{} holds {} different kernels named {}; give the object file or the source of one",
                                 file.string(), outlines.size(), plain_name(name)));
  }
  return holders.empty() ? nullptr : holders.front().first;
}

CodeModule declared(std::string recording, const std::string& name, bool is_amdgcn = false) {
  isa::Program program = is_amdgcn ? declare_amdgcn(recording, name)
                                   : isa::sass::declare_kernels(isa::sass::parse_disassembly(recording, name));
  return {std::move(recording), std::move(program)};
}

bool ends_in(const fs::path& file, std::initializer_list<std::string_view> endings) {
  return std::ranges::count(endings, lower_case(file.extension().string())) != 0;
}

bool is_assembly(const fs::path& file) { return ends_in(file, {".s", ".amdgcn"}); }
bool is_llvm_ir(const fs::path& file) { return ends_in(file, {".llir", ".ll"}); }

// Triton's cache has a kernel's IR beside its assembly and its code object, which gives the other budgets.
void add_llvm_ir_beside(const fs::path& file, const std::string& kernel, VendorInput& vendor) {
  const fs::path beside = fs::path(file).replace_extension(".llir");
  if (!ends_in(file, {".amdgcn", ".hsaco"}) || !is_readable(beside)) return;
  if (std::string text = read_text_file(beside); text.find("@" + kernel + "(") != std::string::npos)
    std::tie(vendor.llvm_ir, vendor.llvm_ir_file) = std::pair(std::move(text), beside.string());
}

isa::Program read_llvm_ir(const fs::path& file, const GpuForCode& gpu, VendorInput& vendor) {
  vendor.llvm_ir = read_text_file(file);
  vendor.built_file = vendor.llvm_ir_file = file.string();
  vendor.lacks_virtual_code = file.string() + " is LLVM IR, and the built-in allocator needs PTX or source";
  if (vendor.llvm_ir.find("amdgpu_kernel") == std::string::npos)
    throw InputError(file.string() + ": this LLVM IR has no kernel for an AMD GPU; for NVIDIA's, give the .ptx");
  if (!gpu.machine_code.starts_with("gfx"))
    throw InputError(file.string() + " is LLVM IR for an AMD GPU, so --arch must name one");
  return declare_amdgcn(compile_llvm_ir(vendor.llvm_ir, file.string(), gpu.machine_code, std::nullopt).assembly,
                        file.string());
}

// The module with those that it was linked with, if any.
isa::Program take_ptx(CodeModule& holder, std::vector<CodeModule>& all, const fs::path& file, VendorInput& vendor) {
  const auto take = [&](CodeModule& module) {
    vendor.units.push_back({file, std::move(module.text), flags_among(module.options)});
    return std::move(module.program);
  };
  if (!is_compiled_apart(holder.options)) return take(holder);
  std::vector<isa::Program> units;
  for (CodeModule& module : all) {
    if (is_compiled_apart(module.options)) units.push_back(take(module));
  }
  return isa::link(std::move(units));
}

bool is_recording(const fs::path& file) { return ends_in(file, {".sass"}); }

}  // namespace

isa::Program declare_amdgcn(std::string_view assembly, const std::string& name, const isa::SymbolBases& bases) {
  const AmdgcnModule module(assembly, name, bases);
  return isa::amdgcn::declare_kernels(module.assembly, module.kernels);
}

bool is_machine_code(const fs::path& file) {
  return is_recording(file) || is_assembly(file) || is_llvm_ir(file) || is_binary(file) || is_offload_bundle(file);
}

isa::Program read_machine_code(const fs::path& file, const std::string& kernel, const GpuForCode& for_gpu,
                               VendorInput& vendor) {
  if (is_llvm_ir(file)) return read_llvm_ir(file, for_gpu, vendor);
  const std::optional<int> gpu = sm_number(for_gpu.machine_code);
  std::vector<CodeModule> built, portable;
  DeviceCode amd;
  if (is_offload_bundle(file) || is_binary(file)) amd.cubins = extract_code_objects(file, for_gpu.machine_code);
  if (!amd.cubins.empty()) {
    keep_those_that_may_hold(kernel, amd);
    for (const std::string& object : amd.cubins)
      built.push_back(declared(disassemble_code_object(object, file.string()), file.string(), true));
  } else if (is_recording(file) || is_assembly(file)) {
    built.push_back(declared(read_text_file(file), file.string(), is_assembly(file)));
  } else {
    const bool is_listing = !is_binary(file);
    DeviceCode code =
        is_listing ? DeviceCode{{}, ptx_for_gpu(read_text_file(file), gpu)} : extract_device_code(file, gpu);
    if (is_listing && code.ptx.empty()) throw InputError(file.string() + ": this output of cuobjdump holds no PTX");
    keep_those_that_may_hold(kernel, code);
    for (const std::string& cubin : code.cubins)
      built.push_back(declared(disassemble(cubin, file.string()), file.string()));
    for (const EmbeddedPtx& ptx : code.ptx)
      portable.push_back(
          {ptx.text, isa::parse_ptx(ptx.text, file.string() + (is_listing ? "" : " (as PTX)")), ptx.options});
  }
  const std::string name = choose_among(built.empty() ? portable : built, file, kernel);
  CodeModule *machine = holder_of(built, name, true, file), *ptx = holder_of(portable, name, false, file);
  vendor.built_file = file.string();
  if (machine != nullptr) vendor.built = std::make_shared<const std::string>(std::move(machine->text));
  add_llvm_ir_beside(file, name, vendor);
  vendor.has_only_machine_code = ptx == nullptr && vendor.llvm_ir.empty();
  if (ptx == nullptr)
    vendor.lacks_virtual_code =
        file.string() + " holds only machine code, and the built-in allocator needs PTX or source";
  return ptx != nullptr ? take_ptx(*ptx, portable, file, vendor) : std::move(machine->program);
}

}  // namespace gpusim::sim
