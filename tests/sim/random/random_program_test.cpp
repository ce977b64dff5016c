// GPUSIM_RANDOM_PROGRAMS and GPUSIM_RANDOM_SEED set how many programs are tried, and the first.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <random>

#include "isa/compile.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "isa/text/text.hpp"
#include "sim/arch/load.hpp"
#include "sim/exec/functional.hpp"
#include "tests/sim/random/generator.hpp"
#include "tests/sim/random/interpreter.hpp"

namespace gpusim::test {
namespace {

using Words = std::vector<std::uint32_t>;

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::strtoull(text, nullptr, 10);
}

// Every shape of register file, with no floor under the budget.
const std::vector<sim::Arch>& archs() {
  static const std::vector<sim::Arch> all = [] {
    std::vector<sim::Arch> loaded;
    const std::vector<std::string> no_floor{"vgprs.smallest_cap=1"};
    for (const char* name : {"h100", "mi100", "toy", "mi300x", "rx7900xtx", "gtx1080"})
      loaded.push_back(sim::load_arch(name, no_floor));
    return loaded;
  }();
  return all;
}

class Trial {
 public:
  explicit Trial(std::uint64_t seed)
      : text_(random_program(seed)),
        parsed_(isa::parse_isa(text_, "random.isa")),
        launch_(sim::resolve_launch(parsed_.program, *parsed_.launch)),
        expected_(interpret(parsed_.program, launch_)) {}

  const std::string& text() const { return text_; }

  // As if they came from objects. Such functions cannot end their thread.
  void separate_some_functions(std::mt19937_64& random) {
    if (text_.find("end if") < text_.find("kernel test")) return;
    for (isa::Function& function : parsed_.program.functions) function.linkage.is_separate = random() % 4 == 0;
  }

  isa::Compiled compile(const sim::Arch& arch, isa::CompileOptions options) const {
    options.block = launch_.block;
    return isa::compile(parsed_.program, arch.target, options);
  }

  // Raises each budget to the minimum that a refusal names.
  isa::Compiled compile_at_least(const sim::Arch& arch, isa::CompileOptions& options) const {
    while (true) {
      try {
        return compile(arch, options);
      } catch (const InputError& error) {
        const std::string message = error.what();
        if (message.find("at least ") == std::string::npos) throw;
        (message.find("scalar") != std::string::npos ? options.max_sgprs : options.max_regs) =
            std::stoul(message.substr(message.rfind(' ')));
      }
    }
  }

  bool agrees(const isa::Program& allocated) const {
    sim::Device device(allocated, launch_, {.max_instructions = 5'000'000});
    sim::run_functional(device);
    return std::memcmp(device.memory().named("out").whole().data(), expected_.data(), 4 * expected_.size()) == 0;
  }

 private:
  std::string text_;
  isa::ParsedIsa parsed_;
  sim::Launch launch_;
  Words expected_;
};

isa::CompileOptions random_options(std::mt19937_64& random) {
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
  return options;
}

TEST(RandomPrograms, AgreeWithTheInterpreter) {
  const std::uint64_t first = setting("GPUSIM_RANDOM_SEED", 0);
  for (std::uint64_t seed = first; seed < first + setting("GPUSIM_RANDOM_PROGRAMS", 150); ++seed) {
    std::mt19937_64 random(seed);
    const sim::Arch& arch = archs()[seed % archs().size()];
    isa::CompileOptions options = random_options(random);
    SCOPED_TRACE(fmt::format("seed {} on {}", seed, arch.target.name));
    std::string listing;
    try {
      Trial trial(seed);
      trial.separate_some_functions(random);
      const isa::Compiled compiled = trial.compile_at_least(arch, options);
      ASSERT_LE(compiled.summary.vgprs, options.max_regs);
      // Through the text form, which must lose nothing.
      listing = isa::print_isa(compiled.program);
      ASSERT_TRUE(trial.agrees(isa::parse_isa(listing, "allocated.isa").program)) << trial.text() << listing;
    } catch (const std::exception& error) {
      FAIL() << error.what() << "\n" << random_program(seed) << listing;
    }
  }
}

TEST(RandomPrograms, AgreeAtEveryBudget) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Trial trial(seed);
    isa::CompileOptions options{.max_regs = 1, .check = true};
    const std::uint32_t needed = trial.compile(archs()[seed], {.max_regs = 255}).summary.vgprs;
    for (; *options.max_regs <= needed; ++*options.max_regs) {
      ASSERT_TRUE(trial.agrees(trial.compile_at_least(archs()[seed], options).program))
          << "seed " << seed << ", budget " << *options.max_regs;
    }
  }
}

// Gives a reload the wrong slot, or forgets to resume parked lanes.
isa::PassObserver plant_bug(isa::Opcode victim, bool& planted) {
  return [victim, &planted](std::string_view pass, const isa::Program&, isa::Function& function) {
    for_each_instruction(function, [&](isa::Instruction& instruction) {
      if (pass != "finish" || !function.is_kernel || instruction.opcode != victim) return;
      if (victim == isa::Opcode::Reload && instruction.offset >= 32) instruction.offset -= 16;
      if (victim == isa::Opcode::Resume) instruction.sources[0] = isa::Operand::immediate(0);
      planted |= victim == isa::Opcode::Resume || instruction.offset >= 16;
    });
  };
}

TEST(RandomPrograms, BothProofsCatchPlantedBugs) {
  for (const isa::Opcode victim : {isa::Opcode::Reload, isa::Opcode::Resume}) {
    int by_checker = 0;
    int by_interpreter = 0;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const Trial trial(seed);
      bool planted = false;
      isa::CompileOptions options{.max_regs = 1, .after_pass = plant_bug(victim, planted)};
      bool is_wrong = true;
      try {
        is_wrong = !trial.agrees(trial.compile_at_least(archs()[0], options).program);
      } catch (const KernelFault&) {
      } catch (const InternalError&) {
      }
      by_interpreter += is_wrong ? 1 : 0;
      options.check = true;
      try {
        trial.compile(archs()[0], options);
        EXPECT_FALSE(is_wrong) << "the checker passed a wrong program, seed " << seed;
      } catch (const InternalError&) {
        EXPECT_TRUE(planted);
        ++by_checker;
      }
    }
    EXPECT_GE(by_interpreter, 6);
    EXPECT_GE(by_checker, by_interpreter);
  }
}

}  // namespace
}  // namespace gpusim::test
