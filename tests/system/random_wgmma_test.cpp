// Random pipelines of wgmmas must compute, at every budget, what they do when each is waited for at once.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <set>
#include <string>

#include "isa/front/text/parser.hpp"
#include "sim/config/load.hpp"
#include "sim/input/launch_plan.hpp"
#include "sim/run/block_threads.hpp"
#include "sim/run/simulate.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

constexpr int kThreads = 128;
constexpr int kRows = 128;  // of the output, each a word for every thread
constexpr int kScalars = 12;
constexpr int kSettled = 1000;  // the age of accumulators that are not in flight

// Writes a kernel in which no instruction touches an accumulator in flight. Its products are of integers, so exact.
class PipelineWriter {
 public:
  PipelineWriter(std::uint32_t seed, bool waits_at_once) : random_(seed), waits_at_once_(waits_at_once) {}

  std::string write() {
    say("shared tile: u32[2048] [align = 1024]");
    say("function mix(x: u32) -> u32 [noinline] {{\ny = mad.u32 x, 77, 5\nreturn y\n}}");
    say("kernel k(out: ptr, turns: u32) {{\nt = mov.u32 %thread.x\nat = mad_wide.u32 t, 4, out");
    say("repeat i in 0..16 {{\nw = mad.u32 t, 0x9E3779B1, i * 0x01030507\nstore.shared.u32 [tile + t*4 + i * 512], "
        "w\n}}");
    say("proxy_fence\nbarrier\nbase = shr.u32 tile, 4\nwide = cvt.u64.u32 base");
    say("repeat i in 0..{} {{\ns[i] = mad.u32 t, 0x85EBCA6B + 2 * i, i\n}}", kScalars);
    for (int set = 0, sets = 1 + below(3); set < sets; ++set) {
      sizes_.push_back(4 << below(4));
      ages_.push_back(kSettled);
      say("repeat i in 0..{} {{\nd{}[i] = {}\n}}", sizes_[set], set, below(2) == 0 ? "mov.u32 0" : "add.u32 t, i");
    }
    statements(0);
    say("wgmma_commit\nwgmma_wait 0");
    int row = 0;
    for (std::size_t set = 0; set < sizes_.size(); row += sizes_[set++]) {
      if (below(5) != 0)
        say("repeat i in 0..{} {{\nstore.global.u32 [at + (i + {}) * 512], d{}[i]\n}}", sizes_[set], row, set);
    }
    say("repeat i in 0..{} {{\nstore.global.u32 [at + (i + {}) * 512], s[i]\n}}\n}}", kScalars, row);
    return text_;
  }

 private:
  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }
  int below(int bound) { return static_cast<int>(random_() % bound); }

  void statements(int depth) {
    for (int count = 3 + below(6); count > 0; --count) {
      const int set = below(static_cast<int>(sizes_.size())), a = below(kScalars), b = below(kScalars);
      switch (below(depth < 2 ? 13 : 10)) {
        case 0: commit(); break;
        case 1: wait(below(3)); break;
        case 2: use(set, a); break;
        case 3:
          say("repeat i in 0..{0} {{\nm[i] = mov.b32 d{1}[i]\nd{1}[i] = mov.b32 m[i]\n}}", sizes_[set], set);
          break;
        case 4: say("s[{0}] = mad.u32 s[{0}], 3, s[{1}]", a, b); break;
        case 5: aside(a, b); break;
        case 10:
        case 11: loop(depth); break;
        case 12: branch(depth); break;
        default: product(set, a);
      }
    }
  }

  void product(int set, int scalar) {
    const int id = names_++;
    const bool from_registers = below(2) == 0;
    const int adds = below(6), first = below(8), second = below(8);
    say("da = add.u64 wide, 0x1000080000 + {}\ndb = add.u64 wide, 0x1000080000 + {}", 8 * first, 8 * second);
    if (from_registers) say("repeat i in 0..4 {{\na{}[i] = mad.u32 s[{}], 2 * i + 1, t\n}}", id, scalar);
    say("adds = cmp.ne.u32 turns, {}\nwgmma_fence", first % 4);
    say("d{0}[0..{1}] = wgmma{2}, db, {3}, d{0}[0..{1}]", set, sizes_[set],
        from_registers ? fmt::format("_rs.i32.u8 a{}[0..4]", id) : ".i32.u8 da",
        adds == 0   ? "0"
        : adds == 1 ? "adds"
                    : "1");
    if (waits_at_once_) say("wgmma_commit\nwgmma_wait 0");
    ages_[set] = 0;
  }

  void commit() {
    say("wgmma_commit");
    for (int& age : ages_) age = std::min(age + 1, kSettled);
  }

  void wait(int groups) {
    say("wgmma_wait {}", groups);
    for (int& age : ages_) age = age > groups ? kSettled : age;
  }

  void use(int set, int scalar) {
    if (ages_[set] == 0) commit();
    if (ages_[set] != kSettled) wait(ages_[set] - 1);
    say("repeat i in 0..{0} {{\ns[{2}] = xor.b32 s[{2}], d{1}[i]\nd{1}[i] = mad.u32 d{1}[i], 5, i\n}}", sizes_[set],
        set, scalar);
  }

  // Work that takes registers of its own while wgmmas are in flight.
  void aside(int a, int b) {
    switch (below(4)) {
      case 0: return say("s[{}] = call mix, s[{}]", a, b);
      case 1: return say("f = cvt.f32.u32 s[{}]\nf = div.rn.f32 f, 3.0\ns[{}] = mov.b32 f", b, a);
      case 2: return say("low = and.b32 s[{1}], 3\nfor j in 0..low {{\ns[{0}] = mad.u32 s[{0}], 7, j\n}}", a, b);
      default:
        return say("q[0..4] = load.shared.u32 [tile + t*16]\nrepeat i in 0..4 {{\ns[{0}] = mad.u32 s[{0}], 3, q[i]\n}}",
                   a);
    }
  }

  // Each iteration starts and ends behind a commit, so any set may be in the newest group there.
  void loop(int depth) {
    commit();
    std::ranges::fill(ages_, 1);
    say("for n{} in 0..turns {{", names_++);
    statements(depth + 1);
    say("wgmma_commit\n}}");
    std::ranges::fill(ages_, 1);
  }

  void branch(int depth) {
    const std::vector<int> before = ages_;
    say("if cmp.eq.u32 turns, {} {{", 2 + below(2));
    statements(depth + 1);
    say("}}");
    std::ranges::transform(ages_, before, ages_.begin(), std::ranges::min);
  }

  std::mt19937 random_;
  bool waits_at_once_;
  std::string text_;
  std::vector<int> sizes_;
  std::vector<int> ages_;  // the fewest commits since a set's last wgmma
  int names_ = 0;
};

Input pipeline(std::uint32_t seed, bool waits_at_once) {
  return with_launch(isa::parse_isa(PipelineWriter(seed, waits_at_once).write(), "k.isa").program, "k", 1, kThreads,
                     {fmt::format("out:u32[{}]", kRows * kThreads), "turns:u32=2"});
}

std::uint32_t checksum_of(const Arch& arch, const Input& input, const Build& build) {
  const LaunchPlan plan = resolve_launch(input.program, input.launch);
  StagedBuffers staged = stage_buffers(plan);
  staged.launch.module = stage_module(plan, build.compiled.program, staged.context);
  Execution execution(build.compiled.program, staged.context, staged.launch, silent_options(arch, {}));
  run_untimed(execution, {});
  const Buffer& out = buffer_named(staged.context, "out");
  return crc32(staged.context.bytes_to_read(out.address(), out.bytes()));
}

TEST(RandomPipelines, ComputeTheSameAtEveryBudget) {
  const char* wanted = std::getenv("GPUSIM_RANDOM_PROGRAMS");
  const std::uint32_t seeds = wanted == nullptr ? 24 : std::strtoul(wanted, nullptr, 10);
  const Arch arch = load_arch("h100");
  std::set<bool> serialised;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    const Input waiting = pipeline(seed, true), input = pipeline(seed, false);
    const Build plain = build_kernel(arch, waiting, {.compiler = Compiler::BuiltIn});
    const std::uint32_t expected = checksum_of(arch, waiting, plain), least = plain.compiled.least.at(0).registers;
    std::mt19937 random(seed);
    for (const std::uint32_t spare : {0U, 1 + seed % 16, 17 + seed % 32, 200U}) {
      isa::CompileOptions options{
          .max_regs = least + spare, .strategy = static_cast<isa::Strategy>(random() % 3), .check = true};
      if (random() % 4 == 0) options.overrides.switches["threads-apart"] = true;
      if (random() % 8 == 0) options.overrides.switches["coalescing"] = false;
      if (random() % 8 == 0) options.overrides.unroll = 2;
      if (seed % 4 == 3) options.spill_policy = [&](const auto& choice) { return random() % choice.candidates.size(); };
      SCOPED_TRACE(fmt::format("seed {}, budget {}", seed, least + spare));
      const Build build = build_kernel(arch, input, {.compile = options, .compiler = Compiler::BuiltIn});
      EXPECT_EQ(checksum_of(arch, input, build), expected);
      serialised.insert(!build.compiled.notes.empty());
    }
  }
  EXPECT_EQ(serialised.size(), 2U);
}

// The compiler cannot tell whether the wait is made, so it leaves that to the run.
TEST(AnAccumulatorInFlight, FaultsOnlyWhereItIsReallyTouched) {
  for (const std::string access : {"d[1] = add.u32 d[1], 1", "d[1] = mov.u32 7"}) {
    const std::string text = fmt::format(R"(shared tile: u32[2048] [align = 1024]
        kernel k(out: ptr, waits: u32) {{
            store.shared.u32 [tile], 1; proxy_fence; barrier; wgmma_fence
            d[0..4] = wgmma.i32.u8 0x1000080000, 0x1000080000, 0, 0, 0, 0, 0
            wgmma_commit
            if cmp.ne.u32 waits, 0 {{
                wgmma_wait 0
            }}
            {}
            wgmma_wait 0
            store.global.u32 [out], d[0..4]
        }})",
                                         access);
    const auto run = [&](const std::string& waits) {
      KernelRun(with_launch(isa::parse_isa(text, "k.isa").program, "k", 1, kThreads, {"out:u32[4]", waits}));
    };
    EXPECT_NO_THROW(run("waits:u32=1"));
    EXPECT_THAT(message_of<KernelFault>([&] { run("waits:u32=0"); }),
                ::testing::AllOf(::testing::HasSubstr("k.isa:9"), ::testing::HasSubstr("touches register")));
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
