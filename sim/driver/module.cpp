#include "sim/driver/module.hpp"

#include <algorithm>
#include <utility>

#include "isa/front/ptx/ptx.hpp"
#include "isa/front/sass/import.hpp"
#include "isa/link/placement.hpp"
#include "isa/support/rounding.hpp"
#include "sim/input/binary_input.hpp"
#include "sim/run/real_build.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/ptx_text.hpp"

namespace gpusim::sim {
namespace {

// The largest page of any host, so that the host can map a managed variable alone.
constexpr std::uint64_t kVariableSpacing = 64 << 10;
// For the variables that only some builds have.
constexpr std::uint64_t kRoomForBuilds = 64 << 20;

bool is_module_variable(const isa::Variable& variable) {
  return (variable.space == isa::Space::Global || variable.space == isa::Space::Constant) && !variable.is_extern;
}

}  // namespace

std::uint64_t VariableSpace::take(std::uint64_t bytes) {
  return std::exchange(next, next + round_up(bytes + 1, kVariableSpacing));
}

Module::Module(std::shared_ptr<const ModuleImage> image, std::shared_ptr<const Arch> arch, BuildOptions options,
               std::shared_ptr<VariableSpace> space, Context& context)
    : arch_(std::move(arch)), options_(std::move(options)), space_(std::move(space)), code_(std::move(image), *arch_) {
  const bool is_amd = arch_->vocabulary == Vocabulary::Amd;
  const Compiler wanted = options_.compiler.value_or(is_amd ? Compiler::Real : default_compiler());
  try {
    if (wanted != Compiler::BuiltIn) declare_machine_code();
  } catch (const InputError& error) {
    if (wanted == Compiler::Real || code_.units().empty()) throw;
    options_.obstacle = error.diagnostic().summary();
  }
  const isa::Program& program = machine_ ? machine_->program : portable().program;
  context.load(program);
  for (const isa::Variable& variable : program.variables) {
    if (!is_module_variable(variable)) continue;
    const bool is_constant = variable.space == isa::Space::Constant;
    // Builds lay out their constant banks differently, so the host's copy of a constant has an address of its own.
    const std::uint64_t address = is_constant ? space_->take(variable.bytes) : variable.address;
    variables_.push_back({variable, address});
    if (!is_constant) continue;
    context.memory().place(BufferKind::Variable, {.name = variable.name, .count = variable.bytes}, address);
    context.copy_to_device(address,
                           std::span(variable.initial).first(std::min(variable.initial.size(), variable.bytes)));
  }
}

// Every build gets the same global variables by their names.
void Module::place_variables(const isa::Program& program) {
  for (const isa::Variable& variable : program.variables) {
    if (!is_module_variable(variable) || variable.space != isa::Space::Global) continue;
    if (!bases_.pinned.contains(variable.name)) bases_.pinned[variable.name] = space_->take(variable.bytes);
  }
  bases_.variables = std::exchange(space_->next, space_->next + kRoomForBuilds);
}

void Module::declare_machine_code() {
  const std::string name = image()->file.string();
  Input input{.vendor = {.built_file = name, .has_only_machine_code = true}};
  VendorInput& vendor = input.vendor;
  vendor.lacks_virtual_code = name + " holds only machine code, and the built-in allocator needs PTX";
  vendor.built = code_.recording();
  if (const std::string why = obstacle_to_real_build(*arch_, input, options_); !why.empty()) throw InputError(why);
  if (vendor.is_for_amd()) {
    bases_.variables = space_->next;
    input.program = declare_amdgcn(*vendor.built, name, bases_);
    const isa::SymbolBases after = isa::bases_after(input.program, bases_);
    space_->next = round_up(after.variables, kVariableSpacing) + kRoomForBuilds;
  } else {
    vendor.parsed = std::make_shared<const isa::sass::Disassembly>(isa::sass::parse_disassembly(*vendor.built, name));
    place_variables(isa::sass::declare_kernels(*vendor.parsed));
    input.program = isa::sass::declare_kernels(*vendor.parsed, bases_);
    // Libraries choose their launches by the target that the source was compiled for.
    target_ =
        code_.has_machine_code() ? vendor.parsed->sm : sm_number(target_of_ptx(code_.units()[0].text)).value_or(0);
  }
  vendor.bases = bases_;
  machine_ = std::move(input);
}

Input& Module::portable() {
  if (portable_) return *portable_;
  const std::string name = image()->file.string();
  if (code_.units().empty()) {
    throw InputError(name + " holds only machine code, and the built-in allocator needs PTX" +
                     (arch_->vocabulary == Vocabulary::Amd ? "" : "; nvcc's -arch keeps it"));
  }
  std::vector<isa::Program> programs;
  for (const PtxUnit& unit : code_.units()) programs.push_back(isa::parse_ptx(unit.text, name + " (as PTX)"));
  Input input{isa::link(std::move(programs))};
  place_variables(input.program);
  isa::place_symbols(input.program, bases_);
  input.vendor = {.units = code_.units(), .built_file = name, .bases = bases_};
  if (machine_) {
    input.vendor.built = machine_->vendor.built;
    input.vendor.parsed = machine_->vendor.parsed;
    input.vendor.bases.variables = machine_->vendor.bases.variables;
  } else {
    input.vendor.obstacle = options_.obstacle;
    target_ = sm_number(target_of_ptx(code_.units()[0].text)).value_or(0);
  }
  return portable_.emplace(std::move(input));
}

const PlacedVariable* Module::find_variable(std::string_view symbol) const {
  const auto found = std::ranges::find(variables_, symbol,
                                       [](const PlacedVariable& one) -> std::string_view { return one.variable.name; });
  return found == variables_.end() ? nullptr : &*found;
}

void Module::reset_variables(Context& context) const {
  for (const auto& [variable, address] : variables_) {
    const std::span<std::uint8_t> bytes = context.bytes_to_write(address, variable.bytes);
    std::ranges::fill(bytes, 0);
    std::copy_n(variable.initial.begin(), std::min(variable.initial.size(), bytes.size()), bytes.begin());
  }
}

// nvcc -G passes ptxas its -g.
bool Module::is_debug_build() const {
  return std::ranges::any_of(code_.units(),
                             [](const PtxUnit& unit) { return std::ranges::count(unit.flags, "-g") != 0; });
}

bool Module::has_kernel(const std::string& symbol) const {
  const isa::Program& program = machine_ ? machine_->program : portable_.value().program;
  return std::ranges::any_of(program.functions,
                             [&](const isa::Function& one) { return one.is_kernel && one.name == symbol; });
}

Build Module::build(const std::string& kernel, std::optional<isa::Dim3> block) {
  BuildOptions options = options_;
  if (machine_) {
    machine_->launch.kernel = kernel;
    try {
      return build_kernel(*arch_, *machine_, options);
    } catch (const InputError& error) {
      if (options.compiler.value_or(default_compiler()) == Compiler::Real || code_.units().empty()) throw;
      options.obstacle = error.diagnostic().summary();
    }
  }
  Input& input = portable();
  input.launch = {.kernel = kernel, .block = block};
  Build built = build_kernel(*arch_, input, options);
  if (!options.obstacle.empty() && options.compiler != Compiler::BuiltIn)
    built.compiled.notes.push_back("using the built-in allocator, whose times are less certain: " + options.obstacle);
  return built;
}

Input Module::input_for(const std::string& kernel, const Launch& launch) {
  Input input = code_.units().empty() ? machine_.value() : portable();
  input.launch = {kernel, launch.grid, launch.block, launch.shared_bytes, {}, {}, launch.cluster};
  return input;
}

}  // namespace gpusim::sim
