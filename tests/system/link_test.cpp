// Separate compilation, LTO and warp roles.
#include <gmock/gmock.h>

#include <complex>
#include <numbers>
#include <set>

#include "isa/front/text/object.hpp"
#include "isa/front/text/parser.hpp"
#include "isa/support/error.hpp"
#include "sim/analyse/link_modes.hpp"
#include "sim/analyse/role_costs.hpp"
#include "sim/config/load.hpp"
#include "sim/input/argument_option.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

const std::filesystem::path kWorkloads = std::filesystem::path(GPUSIM_SOURCE_DIR) / "workloads";

Sources transport(const std::string& particles) {
  const std::filesystem::path folder = kWorkloads / "transport";
  return read_sources(std::vector{folder / "main.isa", folder / "physics.isa", folder / "random.isa"},
                      {.defines = {{"PARTICLES", particles}}});
}

void make_object_of(isa::Program& unit, bool is_lto, std::optional<std::uint32_t> max_regs = std::nullopt) {
  const std::vector<Arch> archs{load_arch("h100"), load_arch("mi100")};
  unit = isa::parse_object(make_object(unit, std::nullopt, archs, {.max_regs = max_regs}, is_lto), "unit.gobj").program;
}

Sources sources_of(const std::vector<std::string>& texts) {
  Sources sources;
  for (const std::string& text : texts)
    sources.units.push_back(
        isa::parse_isa(text, std::string(1, static_cast<char>('a' + sources.units.size())) + ".isa").program);
  return sources;
}

TEST(Link, ErrorsInObjectsPointToTheSource) {
  const std::string function = "function f() { return }";
  const Sources sources = sources_of({function + "\nkernel k() { call f }", "\n\n" + function});
  EXPECT_THAT(message_of<InputError>([&] { compare_link_modes(load_arch("h100"), sources, {}, {}, {}); }),
              HasSubstr("b.isa:3:10: 'f' is defined twice"));
}

TEST(Link, LtoMatchesWholeProgramAndBeatsSeparate) {
  const std::vector<LinkTrial> trials = compare_link_modes(load_arch("h100"), transport("32768"), {}, {}, {});
  const auto cycles = [&](LinkMode mode) { return trials[static_cast<std::size_t>(mode)].timing->cycles.real(); };
  EXPECT_NEAR(cycles(LinkMode::Lto) / cycles(LinkMode::Whole), 1, 0.02);
  EXPECT_GT(cycles(LinkMode::Separate) / cycles(LinkMode::Lto), 1.25);
  EXPECT_GT(trials[0].build.compiled.summary.scratch_bytes, 0U);
  EXPECT_EQ(trials[1].build.compiled.summary.scratch_bytes, 0U);
  EXPECT_EQ(trials[1].build.compiled.program.functions.size(), 1U);
}

TEST(Link, ComparesTheModesAsRealObjectsWouldRun) {
  const Arch arch = load_arch("h100");
  Sources objects = transport("1024");
  const LinkTrial trial = compare_link_modes(arch, objects, {}, {}, {})[0];
  for (isa::Program& unit : objects.units) make_object_of(unit, false);
  const Input input = link_sources(std::move(objects));
  EXPECT_EQ(simulate(arch, build_kernel(arch, input), resolve_launch(input.program, input.launch), {}).cycles,
            trial.timing->cycles);
}

TEST(Link, ASpillPolicyIsNotServedTheCodeInAnObject) {
  Sources objects = sources_of({R"(function f(p: u64) {
      repeat k in 0..40 { x[k] = load.global.volatile.u32 [p + k*4] }
      repeat k in 0..40 { store.global.volatile.u32 [p + k*4], x[39 - k] }
      return
    }
    kernel k(p: ptr) { call f, p })"});
  make_object_of(objects.units[0], false, 24);
  std::set<std::string> asked;
  const auto policy = [&](const isa::SpillChoice& choice) {
    asked.emplace(choice.function);
    return choice.built_in;
  };
  build_kernel(load_arch("h100"), link_sources(std::move(objects)), {{.max_regs = 24, .spill_policy = policy}});
  EXPECT_THAT(asked, ::testing::Contains("f"));
}

TEST(Link, ChangesNothingForOneFileWithoutCalls) {
  const Sources sources = read_sources(std::vector{kWorkloads / "nbody.isa"}, {.defines = {{"THREADS", "1024"}}});
  const std::vector<LinkTrial> trials = compare_link_modes(load_arch("h100"), sources, {}, {}, {});
  for (const LinkTrial& trial : trials) EXPECT_EQ(trial.timing->cycles, trials[0].timing->cycles);
}

TEST(Link, EveryMixOfObjectsComputesTheSame) {
  const std::vector<float> expected = KernelRun(link_sources(transport("256"))).values<float>("deposited");
  ASSERT_GT(expected[1], 0);
  for (int lto_files = 0; lto_files < 8; ++lto_files) {
    Sources sources = transport("256");
    for (int unit = 0; unit < 3; ++unit) make_object_of(sources.units[unit], (lto_files >> unit & 1) != 0);
    // The objects hold code for the first two, and only their virtual form serves the third.
    const KernelRun run(link_sources(sources), {.arch = std::array{"h100", "mi100", "rx7900xtx"}[lto_files % 3]});
    EXPECT_THAT(run.values<float>("deposited"), ::testing::Pointwise(::testing::FloatNear(1e-4F), expected))
        << lto_files;
    EXPECT_EQ(run.compiled().program.functions.size() == 1, lto_files == 7);
  }
}

TEST(Link, AConstantTakesTheTypeOfALaterFunctionsParameter) {
  const auto passed = [](const std::string& constant, const std::string& type) {
    Sources sources = sources_of({"kernel k(y: ptr) { s = call f, " + constant + "; store.global.f32 [y], s }\n" +
                                  "function f(a: " + type + ") -> f32 { r = cvt.f32." + type + " a; return r }"});
    const InputOptions launch{.grid = isa::Dim3{}, .block = isa::Dim3{}, .arguments = {parse_argument("y:f32[1]")}};
    return KernelRun(link_sources(std::move(sources), launch)).values<float>("y")[0];
  };
  EXPECT_EQ(passed("2", "f32"), 2.0F);
  EXPECT_EQ(passed("2.5", "f64"), 2.5F);
  EXPECT_EQ(passed("-1", "i64"), -1.0F);
  EXPECT_THAT(message_of<InputError>([&] { passed("2.0", "f16"); }), HasSubstr("as its bits in hexadecimal"));
}

TEST(Link, LtoObjectsMustAgreeOnTheirCap) {
  Sources sources = transport("256");
  make_object_of(sources.units[0], true, 64);
  make_object_of(sources.units[1], true, 32);
  const Input input = link_sources(sources);
  EXPECT_THAT(message_of<InputError>([&] { build_kernel(load_arch("h100"), input); }),
              AllOf(HasSubstr("different register caps"), HasSubstr("--max-regs")));
  EXPECT_EQ(build_kernel(load_arch("h100"), input, {{.max_regs = 48}}).max_regs(), 48U);
}

TEST(Link, BadSymbolsNameTheirFiles) {
  const std::string caller = "function f(x: u32)\nkernel k() {\ncall f, 1\n}\n";
  const auto refusal = [](const std::vector<std::string>& texts) {
    return message_of<InputError>([&] { build_kernel(load_arch("toy"), link_sources(sources_of(texts))); });
  };
  EXPECT_THAT(refusal({caller}), AllOf(HasSubstr("a.isa"), HasSubstr("'f' is used but not defined")));
  EXPECT_THAT(refusal({caller, "function f(x: u32) {\n}\n", "function f(x: u32) {\n}\n"}),
              AllOf(HasSubstr("defined twice"), HasSubstr("b.isa"), HasSubstr("c.isa")));
  EXPECT_THAT(refusal({caller, "function f(x: u64) {\n}\n"}),
              AllOf(HasSubstr("a.isa:3"), HasSubstr("does not match"), HasSubstr("b.isa:1")));
}

std::vector<float> buffer_after(const std::string& workload, std::map<std::string, std::string> defines,
                                const std::string& buffer) {
  const Input input = load_input(std::vector{kWorkloads / "cudadma" / workload}, {.defines = std::move(defines)});
  return KernelRun(input, {.arch = "c2050", .max_regs = 32}).values<float>(buffer);
}

TEST(DmaLibrary, EveryTransferAndBufferingComputesWhatThePlainKernelDoes) {
  EXPECT_EQ(buffer_after("saxpy.isa", {{"N", "28672"}, {"DMA", "1"}}, "y"),
            buffer_after("saxpy.isa", {{"N", "28672"}}, "y"));
  EXPECT_EQ(buffer_after("staging.isa", {{"TURNS", "3"}, {"DMA", "1"}}, "out"),
            buffer_after("staging.isa", {{"TURNS", "3"}}, "out"));
  for (const char* staged : {"1", "2"}) {
    for (const char* buffering : {"1", "2", "3"}) {
      EXPECT_EQ(buffer_after("sgemv.isa", {{"STAGED", staged}, {"BUFFERING", buffering}}, "y"),
                buffer_after("sgemv.isa", {}, "y"));
      EXPECT_EQ(buffer_after("stencil.isa",
                             {{"SIDE", "64"}, {"DEPTH", "4"}, {"STAGED", staged}, {"BUFFERING", buffering}}, "out"),
                buffer_after("stencil.isa", {{"SIDE", "64"}, {"DEPTH", "4"}}, "out"));
    }
  }
}

TEST(DmaLibrary, TheFftIsOne) {
  const std::map<std::string, std::string> defines{{"SMS", "1"}, {"BATCHES", "4"}, {"DMA", "1"}};
  const std::vector<float> points = buffer_after("fft.isa", defines, "points");
  const std::vector<float> spectra = buffer_after("fft.isa", defines, "spectra");
  const std::size_t imaginary = points.size() / 2;
  const std::size_t first = imaginary - 256;
  for (std::size_t frequency = 0; frequency < 256; ++frequency) {
    std::complex<double> sum;
    for (std::size_t n = 0; n < 256; ++n)
      sum += std::complex<double>(points[first + n], points[imaginary + first + n]) *
             std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(frequency * n) / 256);
    ASSERT_LT(std::abs(sum - std::complex<double>(spectra[first + frequency], spectra[imaginary + first + frequency])),
              1e-3)
        << frequency;
  }
}

// One warp of four does the work, with 100 values live.
Input specialised(const std::string& light, const std::string& heavy) {
  const std::string text =
      "kernel k(out: ptr) [max_regs = 48] {\nat = mad_wide.u32 %thread.x, 4, out\nif cmp.ne.u32 %warp, 0 {\nrole "
      "\"light\"" +
      light + "\nstore.global.u32 [at], 1\n} else {\nrole \"heavy\"" + heavy +
      "\nrepeat i in 0..100 {\nv[i] = load.global.u32 [at + 512 + i * 128]\n}\nfence\nrepeat i in 0..100 "
      "{\nstore.global.u32 [at + 512 + i * 128], v[99 - i]\n}\n}\n}\n";
  return with_launch(isa::parse_isa(text, "k.isa").program, "k", 2, 128, {"out:u32[4096]"});
}

TEST(Roles, ShareOutTheBlocksRegisters) {
  const Arch arch = load_arch("h100");
  EXPECT_GT(build_kernel(arch, specialised("", "")).compiled.summary.scratch_bytes, 0U);
  const Input input = specialised(", 24", ", 120");
  const Build build = build_kernel(arch, input);
  EXPECT_EQ(build.compiled.summary.scratch_bytes, 0U);
  EXPECT_EQ(build.compiled.summary.vgprs, 48U);
  RoleCosts roles(build.compiled.program);
  simulate(arch, build, resolve_launch(input.program, input.launch), {.observer = &roles});
  ASSERT_EQ(roles.costs().size(), 2U);
  for (const RoleCost& role : roles.costs()) EXPECT_EQ(role.waves_per_block, role.name == "light" ? 3 : 1);
}

TEST(Roles, MayNotAverageMoreThanTheLaunch) {
  EXPECT_THAT(message_of<InputError>([] { KernelRun(specialised(", 32", ", 120"), {.max_regs = std::nullopt}); }),
              HasSubstr("average at most the 48"));
}

}  // namespace
}  // namespace gpusim::sim::testing
