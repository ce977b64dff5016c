// Reads the inputs of a search's variants.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "sim/analyse/sweep.hpp"
#include "tools/gpusim/options/run_options.hpp"

namespace gpusim {

using Macros = std::map<std::string, std::string>;

// It is offered to source that is written for Kernel Tuner, which must take all the macros that come with it.
inline constexpr const char* kTunerMacro = "kernel_tuner";

// Threads may share one. Variants that read the same data from files get one copy of it.
class VariantLoader {
 public:
  explicit VariantLoader(sim::Arch arch) : arch_(std::make_shared<const sim::Arch>(std::move(arch))) {}

  // `constants` are this variant's own -D. `offered` are macros that the input need not know, such as block_size_x.
  // `shape` may change the launch before it is checked. A mistake in the input becomes the point's failure.
  sim::SweepPoint load(const RunSettings& settings, Macros constants, const Macros& offered,
                       const std::function<void(isa::LaunchSpec&)>& shape = {});

 private:
  void share_contents(sim::BufferPlan& plan);

  std::shared_ptr<const sim::Arch> arch_;
  std::mutex sharing_;
  std::vector<sim::FileBytes> contents_;
};

}  // namespace gpusim
