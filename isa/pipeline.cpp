#include "isa/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "isa/check/verifier.hpp"
#include "isa/support/interruption.hpp"

namespace gpusim::isa {
namespace {

using Passes = std::span<const Pass>;

// Takes from the front of `passes` the first and all that follow it on the same side of `scope`.
Passes take_run(Passes& passes, Scope scope) {
  const auto end = std::ranges::find_if(
      passes, [&](const Pass& pass) { return (pass.scope == scope) != (passes.front().scope == scope); });
  const Passes run(passes.begin(), end);
  passes = passes.subspan(run.size());
  return run;
}

class Driver {
 public:
  explicit Driver(Compilation& compilation) : compilation_(compilation) {}

  void run_on_program(Passes passes) {
    while (!passes.empty()) {
      const Passes run = take_run(passes, Scope::Program);
      if (run.front().scope == Scope::Program) {
        run_each(run);
        continue;
      }
      for (Group& group : compilation_.groups) run_on_group(run, group);
    }
  }

 private:
  void run_on_group(Passes passes, Group& group) {
    compilation_.enter(group);
    while (!passes.empty()) {
      const Passes run = take_run(passes, Scope::Group);
      if (run.front().scope == Scope::Group) {
        run_each(run);
        continue;
      }
      for (const std::uint32_t index : group.functions) {
        compilation_.enter(index);
        run_each(run);
      }
    }
  }

  void run_each(Passes passes) {
    for (auto next = passes.begin(); next != passes.end();) {
      const Pass& pass = *next++;
      if (pass.when.applies != nullptr && !pass.when.applies(compilation_)) continue;
      if (pass.when.mechanism == nullptr || compilation_.mechanisms.*pass.when.mechanism) pass.run(compilation_);
      if (compilation_.go_back_to.empty()) {
        inspect_after(pass);
      } else {
        next = std::ranges::find(passes, std::exchange(compilation_.go_back_to, {}), &Pass::name);
      }
    }
  }

  void inspect_after(const Pass& pass) {
    stop_if_asked();
    if (!compilation_.checks && !compilation_.options.after_pass) return;
    if (pass.scope == Scope::Function) return inspect(pass, compilation_.function(), &compilation_.group());
    if (pass.scope == Scope::Group) return inspect(pass, compilation_.group());
    // Once there are groups, a function in none of them keeps the code of its object file.
    for (const Group& group : compilation_.groups) inspect(pass, group);
    if (!compilation_.groups.empty()) return;
    for (Function& function : compilation_.program.functions) {
      if (!function.blocks.empty()) inspect(pass, function, nullptr);
    }
  }

  void inspect(const Pass& pass, const Group& group) {
    for (const std::uint32_t index : group.functions) inspect(pass, compilation_.program.functions[index], &group);
  }

  void inspect(const Pass& pass, Function& function, const Group* group) {
    const Program& program = compilation_.program;
    if (compilation_.options.after_pass) compilation_.options.after_pass(pass.name, program, function);
    if (!compilation_.checks) return;
    const bool keeps_symbols = group != nullptr && group->keeps_symbols;
    verify_form({pass.name, keeps_symbols ? pass.form - Rule::NoSymbols : pass.form, program, compilation_.target,
                 group != nullptr ? &group->budget : nullptr},
                function);
  }

  Compilation& compilation_;
};

}  // namespace

void run_passes(std::span<const Pass> passes, Compilation& compilation) { Driver(compilation).run_on_program(passes); }

}  // namespace gpusim::isa
