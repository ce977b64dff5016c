// A module's kernel, built and ready to launch.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/driver/module.hpp"
#include "sim/driver/protocol.hpp"

namespace gpusim::sim {

// One build, which has a constant bank of its own, since its compiler may have added tables.
struct LoadedBuild {
  struct ConstantCopy {
    std::uint64_t to, from, bytes;
  };

  std::shared_ptr<Build> build;
  isa::Usage own_usage;  // with no dynamic shared memory
  ModuleId bank{};
  std::vector<ConstantCopy> constants;
};

// Everything here throws InputError.
class Kernel {
 public:
  Kernel(std::shared_ptr<Module> module, std::string symbol, const Arch& arch, Context& context);

  const std::shared_ptr<Module>& module() const { return module_; }
  const std::string& symbol() const { return symbol_; }
  const Build& first_build() const { return *first_.build; }
  const std::vector<isa::Parameter>& parameters() const { return first_build().kernel().parameters; }
  protocol::KernelInfo info() const;

  // The build for such a launch, with its usage and occupancy. They stay so until the next call.
  const LoadedBuild& fitted_to(const protocol::Shape& shape);
  // Gives the build the module's constants as they are now.
  Launch prepare(const LoadedBuild& loaded, const protocol::Shape& shape, std::string_view arguments) const;

  // What its launches have shown.
  bool needs_one_thread = false;
  bool has_strayed = false;

 private:
  LoadedBuild load(std::optional<isa::Dim3> block);
  std::optional<isa::Dim3> cluster_of(const protocol::Shape& shape) const;
  void fit(LoadedBuild& loaded, const protocol::Shape& shape) const;

  std::shared_ptr<Module> module_;
  std::string symbol_;
  const Arch& arch_;
  Context& context_;
  LoadedBuild first_;
  std::map<std::uint64_t, LoadedBuild> for_large_blocks_;  // by their threads
};

// Each argument at its parameter's offset, from the arguments with no padding.
std::vector<std::uint8_t> lay_out_arguments(std::span<const isa::Parameter> parameters, std::string_view arguments);

}  // namespace gpusim::sim
