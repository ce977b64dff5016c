// One random program, what the interpreter says that it computes, and ways to compile it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "isa/compile.hpp"
#include "isa/front/text/parser.hpp"
#include "sim/config/arch.hpp"
#include "sim/input/launch_plan.hpp"
#include "tests/support/random/generator.hpp"

namespace gpusim::test {

// Every shape of register file, with no floor under the budget.
const std::vector<sim::Arch>& trial_archs();

isa::CompileOptions random_options(Choices& random);

class Trial {
 public:
  explicit Trial(std::string text);

  const std::string& text() const { return text_; }
  const isa::Program& program() const { return parsed_.program; }
  const isa::LaunchSpec& launch_spec() const { return *parsed_.launch; }
  const sim::LaunchPlan& launch() const { return launch_; }

  // As if they came from objects. Such functions cannot end their thread.
  void separate_some_functions(Choices& random);

  isa::Compiled compile(const sim::Arch& arch, isa::CompileOptions options) const;
  // Raises each budget to the minimum that a refusal names.
  isa::Compiled compile_at_least(const sim::Arch& arch, isa::CompileOptions& options) const;

  bool is_expected(std::span<const std::byte> output) const;
  bool agrees(const isa::Program& allocated) const;

 private:
  std::string text_;
  isa::ParsedIsa parsed_;
  sim::LaunchPlan launch_;
  std::vector<std::uint32_t> expected_;
};

}  // namespace gpusim::test
