// A module that is loaded: its variables, and builds of its kernels that share them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/driver/module_code.hpp"
#include "sim/run/build.hpp"

namespace gpusim::sim {

// Deals out the addresses of variables. They start far from those of a launch file's, which a capture adds to them.
struct VariableSpace {
  // Not a round number, or a capture would take the integers 0 and 32 side by side for a pointer.
  std::uint64_t next = 2 * isa::kGlobalVariableBase + 0x9E37'0000;

  std::uint64_t take(std::uint64_t bytes);
};

// Everything here throws InputError.
class Module {
 public:
  Module(std::shared_ptr<const ModuleImage> image, std::shared_ptr<const Arch> arch, BuildOptions options,
         std::shared_ptr<VariableSpace> space, Context& context);

  const std::shared_ptr<const ModuleImage>& image() const { return code_.image(); }
  Digest digest() const { return digest_; }
  const std::vector<PlacedVariable>& variables() const { return variables_; }
  const PlacedVariable* find_variable(std::string_view symbol) const;
  void reset_variables(Context& context) const;
  bool has_kernel(const std::string& symbol) const;
  bool is_debug_build() const;
  // Such as 90; 0 for AMD.
  int target() const { return target_; }

  // A block is given only where the built-in allocator's first build left no room for it.
  Build build(const std::string& kernel, std::optional<isa::Dim3> block);
  // With its PTX if it has any, which gives the other budgets.
  Input input_for(const std::string& kernel, const Launch& launch);

 private:
  void declare_machine_code();
  void place_variables(const isa::Program& program);
  Input& portable();

  std::shared_ptr<const Arch> arch_;
  BuildOptions options_;
  std::shared_ptr<VariableSpace> space_;
  ModuleCode code_;
  Digest digest_ = digest_of(code_.image()->code);
  isa::SymbolBases bases_;
  std::optional<Input> machine_;
  std::optional<Input> portable_;
  std::vector<PlacedVariable> variables_;
  int target_ = 0;
};

}  // namespace gpusim::sim
