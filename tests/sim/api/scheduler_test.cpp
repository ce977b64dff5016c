// Wave schedulers that a user supplies.
#include <gmock/gmock.h>

#include "tests/sim/api/published_schedulers.hpp"
#include "tests/sim/api/support.hpp"

namespace gpusim {
namespace {

using namespace published;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;

template <class Scheduler, class... Arguments>
SchedulerFactory each(Arguments... arguments) {
  return [=](const SimdPlace& place) {
    if constexpr (std::is_constructible_v<Scheduler, SimdPlace>) {
      return std::make_unique<Scheduler>(place);
    } else {
      return std::make_unique<Scheduler>(arguments...);
    }
  };
}

SchedulerFactory by_rule(const std::function<Choice(const SimdState&)>& rule) {
  struct ByRule : WaveScheduler {
    explicit ByRule(std::function<Choice(const SimdState&)> given) : own(std::move(given)) {}
    Choice choose(const SimdState& simd) const override { return own(simd); }
    std::function<Choice(const SimdState&)> own;
  };
  return each<ByRule>(rule);
}

// It has loops, loads, shared memory, a barrier and an atomic, and more blocks than fit at once.
Kernel reduction() { return workload("reduction.isa", {.defines = {{"N", "32768"}, {"BLOCKS", "32"}}}); }

// `body` is allocated code for `toy`, in which param[0] is a buffer.
Kernel toy_kernel(int waves, const std::string& body) {
  return from_isa("allocated \"toy\" [wave_size = 64, max_regs = 16]\n launch k {\n grid 1\n block " +
                  std::to_string(64 * waves) + "\n data: u32[1 << 16]\n}\n kernel k(data: u64 @ 0) {\n" + body +
                  "\n end\n}");
}

TEST(SuppliedScheduler, GivesTheCyclesOfTheBuiltInOneWithItsRule) {
  const std::map<std::string, SchedulerFactory> rules{{"greedy_then_oldest", each<GreedyThenOldest>()},
                                                      {"loose_round_robin", each<LooseRoundRobin>()},
                                                      {"two_level", each<FetchGroups>()}};
  const std::vector<std::tuple<std::string, Kernel, Compiler>> cases{
      {"h100", reduction(), Compiler::BuiltIn},
      {"mi100", reduction(), Compiler::BuiltIn},
      {"h100", workload("cuda/selective_scan.yaml", {.grid = {4}}), Compiler::Real},
      {"h100", workload("lessons/copy_engine.isa", {.defines = {{"STAGES", "2"}, {"BLOCKS", "4"}, {"TURNS", "4"}}}),
       Compiler::BuiltIn}};
  for (const auto& [name, kernel, compiler] : cases) {
    for (const auto& [rule, factory] : rules) {
      RunOptions options{.mode = Mode::Full, .compiler = compiler};
      const Result built_in = kernel.run(Gpu(name, {"sms=2", "issue.scheduler=" + rule}), options);
      options.scheduler = factory;
      const Result supplied = kernel.run(Gpu(name, {"sms=2", "issue.scheduler=greedy_then_youngest"}), options);
      EXPECT_EQ(supplied.numbers, built_in.numbers) << rule << " for " << kernel.name() << " on " << name;
    }
  }
}

TEST(SuppliedScheduler, PublishedOnesChangeTheTimeAndNotTheOutput) {
  const Gpu gpu("toy", {"sms=1"});
  const Kernel kernel = reduction();
  const std::string expected = dump_of(kernel, gpu, {.mode = Mode::Functional}, "total");
  std::set<std::uint64_t> times{kernel.run(gpu).cycles};
  for (const SchedulerFactory& factory : {each<ActiveSet>(2), each<BlockAware>(), each<WaveLimit>(2),
                                          each<CriticalityAware>(), each<MostWaitingFirst>(), each<FirstToBarrier>()}) {
    EXPECT_EQ(dump_of(kernel, gpu, {.scheduler = factory}, "total"), expected);
    times.insert(kernel.run(gpu, {.scheduler = factory}).cycles);
  }
  EXPECT_EQ(times.size(), 7);
}

TEST(SuppliedScheduler, HoldingWavesBackKeepsTheirLinesInL1) {
  // Each of 16 waves reads its own 32 lines again and again, and L1 has 128.
  const Kernel kernel = from_isa(R"(
      launch k {
        grid 1
        block 1024
        data: u32[1 << 14]
      }
      kernel k(data: ptr) {
        at = mul.u32 %thread.x, 16
        for i in 0..64 nounroll {
          step = load.global.u32 [data + at*4]
          at = add.u32 at, step
        }
        store.global.u32 [data + at*4], 0
      })");
  const Gpu gpu("toy", {"sm.simds=1", "sm.waves_per_simd=16", "l1.bytes=16384"});
  const Result free = kernel.run(gpu);
  EXPECT_LT(free.numbers.at("timing.memory.l1_hit_rate"), 0.3);
  for (const SchedulerFactory& factory : {each<WaveLimit>(2), each<CacheConscious>()}) {
    const Result held = kernel.run(gpu, {.scheduler = factory});
    EXPECT_GT(held.numbers.at("timing.memory.l1_hit_rate"), 0.7);
    EXPECT_GT(held.stalls.at("not_selected"), 0.2);
  }
}

TEST(SuppliedScheduler, EachCycleThatItLeavesUnusedCostsOne) {
  const Kernel kernel = toy_kernel(1, "v0 = mov.u32 1");
  const auto cycles = [&](std::uint64_t first) {
    const auto rule = [=](const SimdState& simd) { return simd.cycle < first ? Choice() : 0; };
    return kernel.run(Gpu("toy"), {.scheduler = by_rule(rule)}).cycles;
  };
  EXPECT_EQ(cycles(0), 2);
  EXPECT_EQ(cycles(1), 3);
  // The longest hold that is allowed, and one cycle more.
  EXPECT_EQ(cycles(100'000), 100'002);
  EXPECT_THAT(message_of(Error::Kind::Input, [&] { cycles(100'001); }),
              AllOf(HasSubstr("SIMD 0 on SM 0 still holds back every ready wave"), HasSubstr("100000 cycles")));
}

// Writes down all that it hears.
struct Diary : GreedyThenOldest {
  explicit Diary(std::vector<std::string>* out) : lines(*out) {}

  void on_start(const ResidentWave& wave) override { note(wave.started, wave.id, "starts"); }
  void on_exit(const ResidentWave& wave) override {
    note(wave.last_issue, wave.id, "exits after " + std::to_string(wave.issued));
  }
  void on_issue(const SimdState& simd, std::size_t chosen) override {
    const ResidentWave& wave = simd.waves[chosen];
    if (wave.kind == InstructionKind::Arithmetic) return;
    std::string text = std::string(wave.pipe) + " at " + std::to_string(wave.instruction);
    for (const ResidentWave& other : simd.waves) {
      if (other.id != wave.id) text += ", beside " + std::string(other.state) + (other.awaits_memory ? "!" : "");
    }
    note(simd.cycle, wave.id,
         text + ", " + std::to_string(wave.block_waves_at_barrier) + "/" + std::to_string(wave.block_waves));
  }
  void on_l1_access(const L1Access& access) override {
    note(access.cycle, access.id, access.is_write ? "writes" : access.is_hit ? "hits" : "misses");
    last_line[access.id] = access.line;
  }
  void on_l1_eviction(const L1Eviction& eviction) override {
    note(eviction.cycle, eviction.id, eviction.line == last_line[eviction.id] ? "loses its last line" : "loses a line");
  }
  void note(std::uint64_t cycle, std::uint64_t id, const std::string& what) {
    lines.push_back(std::to_string(cycle) + ": " + std::to_string(id) + " " + what);
  }

  std::vector<std::string>& lines;
  std::map<std::uint64_t, std::uint64_t> last_line;
};

TEST(SuppliedScheduler, SeesWhatEachWaveWaitsFor) {
  std::vector<std::string> diary;
  toy_kernel(2, "v[2:3] = mov.u64 param[0]\n v0 = load.global.u32 [v[2:3]]\n v0 = add.u32 v0, 1\n barrier")
      .run(Gpu("toy", {"sm.simds=1"}), {.scheduler = each<Diary>(&diary)});
  // The load's line comes from DRAM at 5 + 400, and the barrier takes 10.
  EXPECT_THAT(
      diary,
      ElementsAre("0: 0 starts", "0: 1 starts", "5: 0 memory at 1, beside dependency, 0/2", "5: 0 misses",
                  "7: 1 memory at 1, beside memory!, 0/2", "7: 1 hits", "406: 1 branch at 3, beside not_selected, 0/2",
                  "408: 0 branch at 3, beside barrier, 1/2", "418: 0 scalar at 4, beside not_selected, 0/2",
                  "418: 0 exits after 5", "419: 1 scalar at 4, 0/1", "419: 1 exits after 5"));
}

TEST(SuppliedScheduler, HearsOfAnEvictionByAWaveOfAnotherSimd) {
  // L1 has one line, and the second wave's address lies in another.
  std::vector<std::string> diary, others;
  const auto factory = [&](const SimdPlace& place) {
    EXPECT_EQ(place.l1_lines, 1);
    EXPECT_EQ(place.first == nullptr, place.simd == 0);
    return std::make_unique<Diary>(place.simd == 0 ? &diary : &others);
  };
  toy_kernel(2, R"(v0 = mov.u32 %thread.x
                   v0 = and.b32 v0, 64
                   v[2:3] = mad_wide.u32 v0, 4, param[0]
                   v0 = load.global.u32 [v[2:3]]
                   v0 = add.u32 v0, 1)")
      .run(Gpu("toy", {"l1.bytes=128"}), {.scheduler = factory});
  // Both loads are due in one cycle, and the second SIMD wins the tie.
  EXPECT_THAT(others, IsSupersetOf({"12: 1 misses", "12: 1 loses its last line"}));
  EXPECT_THAT(diary, Not(Contains(HasSubstr("loses"))));
}

TEST(SuppliedScheduler, GivesOneResultOnAnyThreadsAndInASweep) {
  const Gpu gpu("toy", {"sms=12"});
  const Kernel kernel = workload("gather.isa", {.defines = {{"THREADS", "6144"}, {"STEPS", "2"}}});
  const Result one = kernel.run(gpu, {.max_regs = 64, .scheduler = each<WaveLimit>(1)});
  EXPECT_NE(one.cycles, kernel.run(gpu, {.max_regs = 64}).cycles);
  EXPECT_EQ(kernel.run(gpu, {.max_regs = 64, .threads = 2, .scheduler = each<WaveLimit>(1)}).numbers, one.numbers);
  const Sweep sweep = kernel.sweep(gpu, {.threads = 2, .scheduler = each<WaveLimit>(1)});
  const auto same = std::ranges::find(sweep.results, 64, &Result::max_regs);
  ASSERT_NE(same, sweep.results.end());
  EXPECT_EQ(same->cycles, one.cycles);
}

TEST(SuppliedScheduler, TimesASampleToo) {
  const Kernel kernel = workload("saxpy.isa", {.defines = {{"N", "2097152"}}});
  const Result built_in = kernel.run(Gpu("h100", {"issue.scheduler=loose_round_robin"}));
  const Result supplied = kernel.run(Gpu("h100"), {.scheduler = each<LooseRoundRobin>()});
  EXPECT_EQ(supplied.mode, Mode::Sampled);
  EXPECT_EQ(supplied.numbers, built_in.numbers);
  EXPECT_NE(supplied.cycles, kernel.run(Gpu("h100")).cycles);
}

TEST(SuppliedScheduler, ItsMistakesAreNamed) {
  const Gpu gpu("toy", {"sms=12"});
  const auto message = [&](const SchedulerFactory& factory, unsigned threads = 1) {
    return message_of(Error::Kind::Input, [&] { reduction().run(gpu, {.threads = threads, .scheduler = factory}); });
  };
  const SchedulerFactory beyond = by_rule([](const SimdState& simd) { return simd.waves.size(); });
  EXPECT_THAT(message(beyond), HasSubstr("chose index 3, but the last of its waves has index 2"));
  EXPECT_EQ(message(beyond, 2), message(beyond));
  EXPECT_THAT(message(by_rule([](const SimdState&) { return 0; })),
              HasSubstr("chose index 0, which is not ready: wave 0 of block 0 is in the state 'dependency'"));
  EXPECT_THAT(message([](const SimdPlace&) { return nullptr; }), HasSubstr("gave null for SIMD 0 on SM 0"));
  EXPECT_THAT(message_of(Error::Kind::Input, [&] { gather().sweep(gpu, {.threads = 2, .scheduler = beyond}); }),
              HasSubstr("chose index"));

  const auto only_oldest = [](const SimdState& simd) { return simd.waves[0].is_ready ? 0 : Choice(); };
  const auto run = [&] {
    toy_kernel(2, "barrier").run(Gpu("toy", {"sm.simds=1"}), {.scheduler = by_rule(only_oldest)});
  };
  EXPECT_THAT(message_of(Error::Kind::Input, run), HasSubstr("other waves wait for those at a barrier"));
}

TEST(SuppliedScheduler, WhatItThrowsReachesTheCaller) {
  struct Own {};
  const SchedulerFactory throwing = by_rule([](const SimdState& simd) {
    if (simd.cycle > 100) throw Own();
    return GreedyThenOldest().choose(simd);
  });
  const Gpu gpu("toy", {"sms=12"});
  EXPECT_THROW(reduction().run(gpu, {.threads = 2, .scheduler = throwing}), Own);
  EXPECT_THROW(gather().sweep(gpu, {.threads = 2, .scheduler = throwing}), Own);
}

}  // namespace
}  // namespace gpusim
