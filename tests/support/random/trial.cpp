#include "tests/support/random/trial.hpp"

#include <algorithm>

#include "isa/front/text/parser.hpp"
#include "isa/options/budget.hpp"
#include "sim/config/load.hpp"
#include "sim/input/staging.hpp"
#include "sim/run/block_threads.hpp"
#include "tests/support/random/interpreter.hpp"

namespace gpusim::test {

const std::vector<sim::Arch>& trial_archs() {
  static const std::vector<sim::Arch> all = [] {
    std::vector<sim::Arch> loaded;
    const std::vector<std::string> no_floor{"vgprs.smallest_cap=1"};
    for (const char* name : {"h100", "mi100", "toy", "mi300x", "rx7900xtx", "gtx1080"})
      loaded.push_back(sim::load_arch(name, no_floor));
    return loaded;
  }();
  return all;
}

isa::CompileOptions random_options(Choices& random) {
  isa::CompileOptions options{.check = true};
  options.strategy = static_cast<isa::Strategy>(random() % isa::kStrategyNames.size());
  options.max_regs = random() % 3 == 0 ? 1 : 8 + random() % 48;
  options.overrides.switches["inlining"] = random() % 4 == 0;
  if (random() % 4 == 0) options.max_sgprs = 1 + random() % 40;
  if (random() % 4 == 0) options.overrides.unroll = 1 + random() % 4;
  if (random() % 4 == 0)
    options.overrides.schedule = static_cast<isa::SchedulePolicy>(random() % isa::kScheduleNames.size());
  while (random() % 2 == 0) {
    const std::string name(isa::kSwitches[random() % isa::kSwitches.size()].name);
    options.overrides.switches[name] = name == "shared-spills";
  }
  options.overrides.switches["threads-apart"] = random() % 3 == 0;
  return options;
}

Trial::Trial(std::string text)
    : text_(std::move(text)),
      parsed_(isa::parse_isa(text_, "random.isa")),
      launch_(sim::resolve_launch(parsed_.program, *parsed_.launch)),
      expected_(interpret(parsed_.program, launch_)) {}

void Trial::separate_some_functions(Choices& random) {
  if (text_.find("end if") < text_.find("kernel test")) return;
  for (isa::Function& function : parsed_.program.functions) function.linkage.is_separate = random() % 4 == 0;
}

isa::Compiled Trial::compile(const sim::Arch& arch, isa::CompileOptions options) const {
  options.block = launch_.block;
  return isa::compile(parsed_.program, arch.target, options);
}

isa::Compiled Trial::compile_at_least(const sim::Arch& arch, isa::CompileOptions& options) const {
  while (true) {
    try {
      return compile(arch, options);
    } catch (const isa::BudgetTooSmall& refusal) {
      if (refusal.bank != isa::Bank::Vector && refusal.bank != isa::Bank::Scalar) throw;
      (refusal.bank == isa::Bank::Scalar ? options.max_sgprs : options.max_regs) = refusal.needed;
    }
  }
}

bool Trial::is_expected(std::span<const std::byte> output) const {
  return std::ranges::equal(output, std::as_bytes(std::span(expected_)));
}

bool Trial::agrees(const isa::Program& allocated) const {
  sim::StagedBuffers staged = sim::stage_buffers(launch_);
  staged.launch.module = sim::stage_module(launch_, allocated, staged.context);
  sim::Execution execution(allocated, staged.context, staged.launch,
                           {.max_instructions = 5'000'000,
                            .threads_apart = allocated.imported || allocated.allocated.value().arch == "h100"});
  sim::run_untimed(execution, {});
  const sim::Buffer& out = sim::buffer_named(staged.context, "out");
  return is_expected(std::as_bytes(staged.context.bytes_to_read(out.address(), out.bytes())));
}

}  // namespace gpusim::test
