// GPUSIM_RANDOM_PROGRAMS and GPUSIM_RANDOM_SEED set how many programs are tried, and the first.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "sim/config/load.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/random/ptx_writer.hpp"
#include "tests/support/random/trial.hpp"

namespace gpusim::test {
namespace {

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::strtoull(text, nullptr, 10);
}

std::string program_of(std::uint64_t seed) {
  Choices choices(seed);
  return random_program(choices);
}

TEST(RandomPrograms, AgreeWithTheInterpreter) {
  const std::uint64_t first = setting("GPUSIM_RANDOM_SEED", 0);
  for (std::uint64_t seed = first; seed < first + setting("GPUSIM_RANDOM_PROGRAMS", 150); ++seed) {
    Choices random(seed);
    const sim::Arch& arch = trial_archs()[seed % trial_archs().size()];
    isa::CompileOptions options = random_options(random);
    SCOPED_TRACE(fmt::format("seed {} on {}", seed, arch.target.name));
    std::string listing;
    try {
      Trial trial(program_of(seed));
      trial.separate_some_functions(random);
      const isa::Compiled compiled = trial.compile_at_least(arch, options);
      ASSERT_LE(compiled.summary.vgprs, options.max_regs);
      // Through the text form, which must lose nothing.
      listing = isa::print_isa(compiled.program);
      ASSERT_TRUE(trial.agrees(isa::parse_isa(listing, "allocated.isa").program)) << trial.text() << listing;
    } catch (const std::exception& error) {
      FAIL() << error.what() << "\n" << program_of(seed) << listing;
    }
  }
}

TEST(RandomPrograms, AgreeWhateverIsSpilled) {
  const std::uint64_t first = setting("GPUSIM_RANDOM_SEED", 0);
  std::set<std::pair<isa::Bank, bool>> asked;
  for (std::uint64_t seed = first; seed < first + setting("GPUSIM_RANDOM_PROGRAMS", 60); ++seed) {
    Choices random(seed);
    isa::CompileOptions options = random_options(random);
    options.spill_policy = [&](const isa::SpillChoice& choice) {
      asked.emplace(choice.bank, choice.is_for_whole_range);
      return random() % choice.candidates.size();
    };
    try {
      Trial trial(program_of(seed));
      trial.separate_some_functions(random);
      const isa::Compiled compiled = trial.compile_at_least(trial_archs()[seed % trial_archs().size()], options);
      ASSERT_LE(compiled.summary.vgprs, options.max_regs) << "seed " << seed;
      ASSERT_TRUE(trial.agrees(compiled.program)) << "seed " << seed;
    } catch (const std::exception& error) {
      FAIL() << "seed " << seed << ": " << error.what();
    }
  }
  for (const isa::Bank bank : {isa::Bank::Vector, isa::Bank::Scalar})
    EXPECT_TRUE(asked.contains({bank, false}) && asked.contains({bank, true}));
}

TEST(RandomPrograms, AgreeThroughPtxas) {
  if (!sim::testing::has_cuda_tools()) GTEST_SKIP();
  const std::array archs{sim::load_arch("h100"), sim::load_arch("a100"), sim::load_arch("rtx4090")};
  const std::uint64_t first = setting("GPUSIM_RANDOM_SEED", 0);
  for (std::uint64_t seed = first; seed < first + setting("GPUSIM_RANDOM_PROGRAMS", 30); ++seed) {
    const Trial trial(program_of(seed));
    sim::Input input{.program = trial.program(), .launch = trial.launch_spec()};
    input.launch.kernel = "test";
    input.vendor.units.push_back({"random.ptx", write_ptx(trial.program())});
    const sim::BuildOptions options{.compile = {.max_regs = seed % 2 == 0 ? 24 : 255}, .compiler = sim::Compiler::Real};
    try {
      EXPECT_TRUE(trial.agrees(sim::build_kernel(archs[seed % archs.size()], input, options).compiled.program))
          << "seed " << seed;
    } catch (const std::exception& error) {
      ADD_FAILURE() << "seed " << seed << ": " << error.what();
    }
  }
}

TEST(RandomPrograms, AgreeAtEveryBudget) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Trial trial(program_of(seed));
    isa::CompileOptions options{.max_regs = 1, .check = true};
    const std::uint32_t needed = trial.compile(trial_archs()[seed], {.max_regs = 255}).summary.vgprs;
    for (; *options.max_regs <= needed; ++*options.max_regs) {
      ASSERT_TRUE(trial.agrees(trial.compile_at_least(trial_archs()[seed], options).program))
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
      const Trial trial(program_of(seed));
      bool planted = false;
      isa::CompileOptions options{.max_regs = 1, .after_pass = plant_bug(victim, planted)};
      bool is_wrong = true;
      try {
        is_wrong = !trial.agrees(trial.compile_at_least(trial_archs()[0], options).program);
      } catch (const KernelFault&) {
      } catch (const InternalError&) {
      }
      by_interpreter += is_wrong ? 1 : 0;
      options.check = true;
      try {
        trial.compile(trial_archs()[0], options);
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
