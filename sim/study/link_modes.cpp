#include "sim/study/link_modes.hpp"

#include <algorithm>
#include <chrono>

#include "isa/text/object.hpp"

namespace gpusim::sim {
namespace {

// The object is never written, so errors must point to where its symbols stand in the source.
template <class Symbol>
void locate_in_source(std::vector<Symbol> isa::Program::*symbols, const isa::Program& unit, isa::Program& read) {
  for (Symbol& symbol : read.*symbols) {
    const auto original = std::ranges::find(unit.*symbols, symbol.name, &Symbol::name);
    if (original == (unit.*symbols).end() || original->location.file >= unit.files.size()) continue;
    symbol.location = original->location;
    symbol.location.file = file_index(read, unit.files[original->location.file]);
  }
}

isa::Program through_object(const isa::Program& unit, const Arch& arch, const isa::CompileOptions& options,
                            bool is_lto) {
  const std::string object = make_object(unit, std::nullopt, std::span(&arch, is_lto ? 0 : 1), options, is_lto);
  isa::Program read = isa::parse_object(object, unit.files.empty() ? "" : unit.files[0]).program;
  locate_in_source(&isa::Program::functions, unit, read);
  locate_in_source(&isa::Program::variables, unit, read);
  return read;
}

}  // namespace

std::string make_object(isa::Program unit, const std::optional<isa::LaunchSpec>& launch, std::span<const Arch> archs,
                        const isa::CompileOptions& options, bool is_lto) {
  for (isa::Function& function : unit.functions) function.linkage.code.clear();
  for (const Arch& arch : archs) isa::add_object_code(unit, arch.target, options);
  return isa::print_object(unit, launch, {is_lto, options.max_regs});
}

std::vector<LinkTrial> compare_link_modes(const Arch& arch, const Sources& sources, InputOptions input,
                                          const isa::CompileOptions& options, const SimulateOptions& simulation) {
  std::vector<LinkTrial> trials;
  for (const LinkMode mode : {LinkMode::Separate, LinkMode::Lto, LinkMode::Whole}) {
    const auto start = std::chrono::steady_clock::now();
    Sources objects = sources;
    if (mode != LinkMode::Whole) {
      for (isa::Program& unit : objects.units) unit = through_object(unit, arch, options, mode == LinkMode::Lto);
    }
    input.link = mode;
    const Input linked = link_sources(std::move(objects), input);
    LinkTrial& trial = trials.emplace_back(LinkTrial{mode, build_kernel(arch, linked, {options})});
    trial.build_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (linked.launch.grid)
      trial.timing = simulate(arch, trial.build, resolve_launch(linked.program, linked.launch), simulation);
  }
  return trials;
}

}  // namespace gpusim::sim
