#include "tools/gpusim/options/variant_loader.hpp"

#include <algorithm>

#include "isa/support/files.hpp"

namespace gpusim {
namespace {

bool mentions(const sim::SourceToLink& source, std::string_view text) {
  return read_text_file(source.file).find(text) != std::string::npos;
}

// For a source that has a variable of an offered name. One with a default for the macro would not fit the launch.
std::optional<sim::Input> load_without_offer(const RunSettings& settings) {
  try {
    sim::Input input = load_input(settings);
    const auto has_default = [](const sim::SourceToLink& source) { return mentions(source, "define block_size_"); };
    return std::ranges::any_of(input.source_files, has_default) ? std::nullopt : std::optional(std::move(input));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

sim::Input load_with_offer(const RunSettings& settings, const Macros& offered) {
  RunSettings offering = settings;
  for (const auto& [name, value] : offered) {
    if (offering.input.defines.emplace(name, value).second) offering.input.optional_defines.push_back(name);
  }
  try {
    return load_input(offering);
  } catch (const InputError&) {
    if (offered.empty() || offered.contains(kTunerMacro)) throw;
    std::optional<sim::Input> plain = load_without_offer(settings);
    if (!plain) throw;
    return std::move(*plain);
  }
}

bool uses_macro(const sim::Input& input, const std::string& name) {
  return std::ranges::any_of(input.source_files, [&](const sim::SourceToLink& source) {
    return source.options.defines.contains(name) && mentions(source, name);
  });
}

}  // namespace

void VariantLoader::share_contents(sim::BufferPlan& plan) {
  auto* own = std::get_if<sim::FileBytes>(&plan.contents);
  if (own == nullptr) return;
  const std::scoped_lock lock(sharing_);
  const auto same = std::ranges::find_if(contents_, [&](const sim::FileBytes& other) { return *other == **own; });
  *own = same == contents_.end() ? contents_.emplace_back(*own) : *same;
}

sim::SweepPoint VariantLoader::load(const RunSettings& settings, Macros constants, const Macros& offered,
                                    const std::function<void(isa::LaunchSpec&)>& shape) {
  sim::SweepPoint point{{arch_, nullptr, settings.build, settings.simulation}, std::move(constants)};
  RunSettings own = settings;
  for (const auto& [name, value] : point.constants) own.input.defines[name] = value;
  const auto workload = std::make_shared<sim::Workload>();
  try {
    workload->input = load_with_offer(own, offered);
  } catch (const InputError& error) {
    point.failure = error.diagnostic();
    return point;
  }
  for (const auto& [name, value] : offered) {
    if (uses_macro(workload->input, name)) point.constants.emplace(name, value);
  }
  if (shape) shape(workload->input.launch);
  try {
    workload->launch = sim::resolve_launch(workload->input.program, workload->input.launch);
  } catch (const InputError& error) {
    point.failure = error.diagnostic();
    return point;
  }
  for (sim::BufferArgument& buffer : workload->launch.buffers) share_contents(buffer.plan);
  for (sim::BufferPlan& global : workload->launch.globals) share_contents(global);
  point.request.workload = workload;
  return point;
}

}  // namespace gpusim
