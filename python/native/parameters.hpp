// What is known of a kernel's parameters and variables. Debug information takes a compilation, so it is the last
// resort.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/input/kernel_description.hpp"

namespace gpusim::python {

// The input must outlive it.
class Parameters {
 public:
  explicit Parameters(const sim::Input& input);

  const isa::Function& kernel() const { return kernel_; }
  std::vector<std::string> names() const;
  sim::ParameterUse use_at(std::uint32_t offset) const;
  // Each number, pointer and tensor map that the parameter is declared to hold, in order. None if that is not known.
  std::vector<sim::Field> slots(std::size_t index) const;
  // None if it is not known.
  isa::Type type_of(const isa::Variable& variable) const { return description_.type_of(variable); }

  void read_debug_info();

 private:
  const sim::Input& input_;
  const isa::Function& kernel_;
  std::vector<std::string> mangled_types_;
  std::optional<sim::DeclaredKernel> declared_;
  sim::KernelDescription description_;
  bool has_asked_ = false;
};

}  // namespace gpusim::python
