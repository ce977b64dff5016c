#include "sim/analyse/link_modes.hpp"

#include <chrono>

#include "isa/front/text/object.hpp"

namespace gpusim::sim {
namespace {

void replace_code(isa::Program& unit, std::span<const Arch> archs, const isa::CompileOptions& options) {
  for (isa::Function& function : unit.functions) function.linkage.code.clear();
  for (const Arch& arch : archs) isa::add_object_code(unit, arch.target, options);
}

// What reading its object would give, but with the columns and PTX lines that an object's text leaves out.
void build_as_object(isa::Program& unit, const Arch& arch, const isa::CompileOptions& options, bool is_lto) {
  replace_code(unit, std::span(&arch, is_lto ? 0 : 1), options);
  isa::apply_settings(unit, {is_lto, options.max_regs});
}

}  // namespace

std::string make_object(isa::Program unit, const std::optional<isa::LaunchSpec>& launch, std::span<const Arch> archs,
                        const isa::CompileOptions& options, bool is_lto) {
  replace_code(unit, archs, options);
  return isa::print_object(unit, launch, {is_lto, options.max_regs});
}

std::vector<LinkTrial> compare_link_modes(const Arch& arch, const Sources& sources, InputOptions input,
                                          const isa::CompileOptions& options, const SimulateOptions& simulation) {
  std::vector<LinkTrial> trials;
  for (const LinkMode mode : {LinkMode::Separate, LinkMode::Lto, LinkMode::Whole}) {
    const auto start = std::chrono::steady_clock::now();
    Sources objects = sources;
    if (mode != LinkMode::Whole) {
      for (isa::Program& unit : objects.units) build_as_object(unit, arch, options, mode == LinkMode::Lto);
    }
    input.link = mode;
    const Input linked = link_sources(std::move(objects), input);
    LinkTrial& trial = trials.emplace_back(
        LinkTrial{mode, build_kernel(arch, linked, {.compile = options, .compiler = Compiler::BuiltIn})});
    trial.build_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (linked.launch.grid)
      trial.timing = simulate(arch, trial.build, resolve_launch(linked.program, linked.launch), simulation);
  }
  return trials;
}

}  // namespace gpusim::sim
