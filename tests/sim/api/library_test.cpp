// The public interface, through its one header.
#include <gmock/gmock.h>

#include <fstream>
#include <gpusim/gpusim.hpp>

#include "tests/sim/api/support.hpp"

namespace gpusim {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Kernel saxpy(const KernelOptions& options) { return Kernel({GPUSIM_SOURCE_DIR "/workloads/saxpy.isa"}, options); }

TEST(Library, ABudgetTradesSpillsForWaves) {
  const Gpu gpu("sm_90");
  const Kernel kernel = gather();
  EXPECT_EQ(gpu.name(), "h100");
  EXPECT_EQ(kernel.name(), "gather");
  EXPECT_THAT(kernel.budgets(gpu), Contains(64));
  const Result free = kernel.run(gpu);
  const Result capped = kernel.run(gpu, {.max_regs = 64});
  EXPECT_EQ(free.spill_store_bytes, 0);
  EXPECT_GT(capped.spill_store_bytes, 0);
  EXPECT_EQ(capped.vgprs, 64);
  EXPECT_EQ(capped.waves_per_sm, 32);
  EXPECT_THAT(capped.limiters, ElementsAre("vgprs"));
  EXPECT_NE(kernel.run(gpu, {.max_regs = 64, .strategy = Strategy::LinearScan}).cycles, capped.cycles);
  EXPECT_GT(kernel.run(Gpu("h100", {"dram.latency=5000"})).cycles, free.cycles);
}

TEST(Library, SaysWhoseCodeRan) {
  const Kernel kernel({GPUSIM_SOURCE_DIR "/workloads/cuda/selective_scan.yaml"}, {.grid = {1}});
  const Result real = kernel.run(Gpu("h100"), {.max_regs = 32, .compiler = Compiler::Real});
  EXPECT_EQ(real.compiler, "ptxas");
  EXPECT_THAT(real.compiler_flags, Contains("--maxrregcount=32"));
  EXPECT_GT(real.spill_store_bytes, 0);
  EXPECT_EQ(kernel.run(Gpu("h100"), {.compiler = Compiler::BuiltIn}).compiler, "built-in");
  EXPECT_THAT(message_of(Error::Kind::Input, [] { gather().run(Gpu("h100"), {.compiler = Compiler::Real}); }),
              HasSubstr("not PTX or CUDA"));
}

TEST(Library, AnObserverHearsEveryCycleAndChangesNone) {
  struct Tally : Observer {
    void on_wave(const WaveEvent& event) override {
      all += event.until - event.from;
      if (event.state == "memory") waits[event.instruction] += event.until - event.from;
    }
    void on_block(const BlockEvent&) override { ++blocks; }
    std::uint64_t all = 0;
    std::map<std::uint32_t, std::uint64_t> waits;
    int blocks = 0;
  } tally;
  const Gpu gpu("toy");
  const Kernel kernel = saxpy({.grid = {6}, .block = {64}});
  const Result result = kernel.run(gpu, {.mode = Mode::Full, .observer = &tally});
  EXPECT_EQ(result.cycles, kernel.run(gpu, {.mode = Mode::Full, .threads = 2}).cycles);
  EXPECT_EQ(tally.blocks, 6);
  double waited = 0;
  for (const auto& [instruction, cycles] : tally.waits) {
    EXPECT_THAT(result.code.at(instruction).source, HasSubstr("saxpy.isa:"));
    waited += static_cast<double>(cycles);
  }
  EXPECT_GT(waited, 0);
  EXPECT_NEAR(waited / static_cast<double>(tally.all), result.stalls.at("memory"), 1e-9);
}

TEST(Library, AFunctionalRunWritesBuffers) {
  const std::filesystem::path file = "library_test.npy";
  const Kernel kernel = saxpy({.arguments = {"a=0", "y:f32[1]=1.5"}, .defines = {{"N", "1"}}});
  const Result result = kernel.run(Gpu("toy"), {.mode = Mode::Functional, .dumps = {{"y", file}}});
  EXPECT_GT(result.wave_instructions, 0);
  EXPECT_EQ(result.cycles, 0);
  float last = 0;
  std::ifstream(file, std::ios::binary).seekg(-4, std::ios::end).read(reinterpret_cast<char*>(&last), sizeof last);
  std::filesystem::remove(file);
  EXPECT_EQ(last, 1.5F);
}

TEST(Library, ErrorsSayWhoseTheyAre) {
  using enum Error::Kind;
  EXPECT_THAT(message_of(Input, [] { return Gpu("h10"); }), HasSubstr("did you mean 'h100'"));
  EXPECT_THAT(message_of(Input, [] { return Kernel(std::vector<std::filesystem::path>()); }),
              HasSubstr("needs a file"));
  EXPECT_THAT(message_of(Input, [] { return saxpy({.grid = {1, 2, 3, 4}}); }), HasSubstr("grid"));
  EXPECT_THAT(message_of(Input, [] { return gather().run(Gpu("toy"), {.max_regs = 0}); }), HasSubstr("at least 1"));
  EXPECT_THAT(message_of(Fault, [] { return saxpy({.grid = {1}, .arguments = {"x[1]"}}).run(Gpu("toy")); }),
              HasSubstr("saxpy.isa:"));
}

TEST(Library, AResultHoldsEveryNumberOfTheJson) {
  const Result result = gather().run(Gpu("h100"), {.max_regs = 64});
  EXPECT_EQ(result.numbers.at("timing.cycles"), result.cycles);
  EXPECT_EQ(result.numbers.at("occupancy.limits.vgprs.used"), 64);
  EXPECT_GT(result.numbers.at("timing.memory.spill.stores"), 0);
}

TEST(Library, TheRegisterFileIsCountedAndHasACostForEitherCompiler) {
  const std::vector<std::tuple<std::string, std::string, std::vector<std::string>>> cases{
      {"h100", "cuda/selective_scan.yaml", {}}, {"mi250x", "hip/fir.yaml", {"out:f64[8192]", "in:f64[20480]"}}};
  for (const auto& [name, file, buffers] : cases) {
    const Kernel kernel = workload(file, {.grid = {1}, .arguments = buffers});
    for (const Compiler compiler : {Compiler::Auto, Compiler::BuiltIn}) {
      const Result result = kernel.run(Gpu(name), {.compiler = compiler});
      const RegisterFile& counts = result.register_file;
      std::uint64_t reads = 0;
      for (const RegisterAccesses& bank : counts.banks) reads += bank.reads;
      EXPECT_EQ(reads, counts.vgprs.reads);
      EXPECT_GT(reads, result.wave_instructions / 2);
      EXPECT_EQ(result.numbers.at("timing.register_file.banks.1.writes"), counts.banks.at(1).writes);
      for (const char* key : {"register_file.read_latency=8", "register_file.read_ports=0.125"}) {
        const Result slower = kernel.run(Gpu(name, {key}), {.compiler = compiler});
        EXPECT_EQ(slower.compiler, result.compiler);
        EXPECT_GT(slower.cycles, result.cycles) << key << " for " << result.compiler << " on " << name;
      }
    }
  }
}

TEST(Library, ASweepRecommendsABudget) {
  const Gpu gpu("mi100");
  const Kernel kernel({GPUSIM_SOURCE_DIR "/workloads/gather.isa"});
  const Sweep sweep = kernel.sweep(gpu, {.threads = 2});
  const Result& chosen = sweep.results.at(sweep.recommended);
  EXPECT_TRUE(sweep.needs_change);
  EXPECT_EQ(sweep.recommended, sweep.fastest);
  EXPECT_EQ(sweep.cap, chosen.max_regs);
  EXPECT_EQ(kernel.run(gpu, {.max_regs = sweep.cap}).cycles, chosen.cycles);
  for (const Result& result : sweep.results) EXPECT_GE(result.cycles, chosen.cycles);

  EXPECT_FALSE(saxpy({}).sweep(gpu).needs_change);
  EXPECT_THAT(message_of(Error::Kind::Input, [&] { return kernel.sweep(gpu, {.max_regs = 64}); }),
              HasSubstr("give them to run"));
}

}  // namespace
}  // namespace gpusim
