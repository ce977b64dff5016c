// --explain, --dump-ir and --dot, for the commands that build one kernel.
#pragma once

#include <optional>
#include <set>

#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/cli/console.hpp"
#include "tools/gpusim/report/explanation.hpp"
#include "tools/gpusim/report/role_report.hpp"

namespace gpusim::cli {

OptionGroup explanation_options();

// The arguments, the architecture and the input must outlive it.
class Explainer {
 public:
  // Builds the kernel, watching the passes that were asked about.
  Explainer(const Arguments& arguments, Console& console, const sim::Arch& arch, const sim::Input& input,
            sim::BuildOptions options);

  const sim::Build& build() const { return build_; }
  // What must hear the run.
  sim::Observers& observers() { return observers_; }

  // The kernel's report, followed by its split by role and the explanations.
  std::string report(report::Format format, const sim::Timing* timing) const;

 private:
  sim::Build build_watched(const Arguments& arguments, Console& console);
  std::size_t peak_without_uniformity() const;

  const sim::Arch& arch_;
  const sim::Input& input_;
  sim::BuildOptions options_;
  std::set<std::string> topics_;
  isa::Peak peak_;
  sim::Build build_;
  std::optional<sim::SpillCosts> spills_;
  std::optional<sim::RoleCosts> roles_;
  sim::Observers observers_;
};

}  // namespace gpusim::cli
