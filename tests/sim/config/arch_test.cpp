// Architecture files, occupancy, and the reports of real compilers.
#include <gmock/gmock.h>

#include "sim/config/load.hpp"
#include "sim/toolchain/compiler_report.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using isa::Resource;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

isa::Occupancy occupancy_on(const std::string& arch, const isa::Usage& usage) {
  return isa::occupancy(load_arch(arch).target, usage);
}

TEST(Occupancy, AgreesWithTheVendorsOnEveryRow) {
  std::map<std::string, Arch> archs;
  for (const std::string& name : built_in_arch_names()) archs[name] = load_arch(name);
  int rows = 0;
  for (const char* table : {"occupancy/amd.csv", "occupancy/nvidia.csv"}) {
    for (auto& row : read_table(table)) {
      const auto number = [&](const char* column) { return row.contains(column) ? std::stoi(row[column]) : 0; };
      const isa::Usage usage{number("block"), number("vgprs"), number("agprs"), number("sgprs"),
                             number("shared_bytes")};
      const isa::Occupancy found = isa::occupancy(archs.at(row["arch"]).target, usage);
      ASSERT_EQ(found.compiler_waves_per_simd.value_or(found.blocks_per_sm),
                number("waves_per_simd") + number("blocks_per_sm"))
          << ::testing::PrintToString(row);
      ++rows;
    }
  }
  EXPECT_EQ(rows, 4270);
}

TEST(Occupancy, FallsAtTheGranule) {
  EXPECT_EQ(occupancy_on("toy", {256, 64}).waves_per_simd, 4);
  for (const int registers : {65, 79, 80}) EXPECT_EQ(occupancy_on("toy", {256, registers}).waves_per_simd, 3);
  EXPECT_EQ(occupancy_on("mi100", {256, 119}).waves_per_simd, 2);
  const isa::Occupancy unified = occupancy_on("mi250x", {256, 5, 128});
  EXPECT_EQ(unified.charged_vgprs, 136);
  EXPECT_EQ(unified.waves_per_simd, 3);
}

TEST(Occupancy, HardwareKeepsFewerWavesThanLlvmSays) {
  const auto both = [](const isa::Usage& usage) {
    const isa::Occupancy found = occupancy_on("mi100", usage);
    return std::pair(found.compiler_waves_per_simd.value(), found.waves_per_simd);
  };
  EXPECT_EQ(both({1024, 34, 0, 24}), std::pair(7, 4));
  EXPECT_EQ(both({64, 4, 0, 24, 1771}), std::pair(10, 8));
  EXPECT_EQ(both({256, 4, 0, 81}), std::pair(9, 8));
  EXPECT_EQ(both({256, 4, 0, 97}), std::pair(8, 7));
}

TEST(Occupancy, NamesTiesAndMargins) {
  EXPECT_THAT(occupancy_on("h100", {256, 32}).limiters, ElementsAre(Resource::Vgprs, Resource::WaveSlots));
  const isa::Margin margin = isa::margin(load_arch("toy").target, {256, 70}, &isa::Usage::vgprs);
  EXPECT_EQ(margin.keeps, 80);
  EXPECT_EQ(margin.gains, 64);
}

TEST(Occupancy, SaysWhatWouldLaunch) {
  EXPECT_THAT(why_no_launch(load_arch("h100"), {512, 156}), HasSubstr("128 registers or 384 threads would fit"));
  EXPECT_THAT(why_no_launch(load_arch("mi250x"), {256, 300}), HasSubstr("at most 256 VGPRs"));
  EXPECT_THAT(why_no_launch(load_arch("gtx1080"), {32, 8, 0, 0, 50'000}), HasSubstr("49152 bytes of shared memory"));
}

TEST(ArchFiles, AreFoundByAnyOfTheirNames) {
  EXPECT_EQ(built_in_arch_names().size(), 12);
  for (const char* name : {"mi100", "MI100.yaml", "gfx908"}) EXPECT_EQ(load_arch(name).target.name, "mi100");
  EXPECT_EQ(load_arch("sm_90").target.name, "h100");
  EXPECT_THAT(message_of<InputError>([] { load_arch("h10"); }), HasSubstr("did you mean 'h100'"));
}

TEST(ArchFiles, AVariantChangesOnlyWhatItNames) {
  const Files files;
  const Arch variant = load_arch(files.write("big.yaml", "extends: h100\r\nl2: {bytes: 0.25 GiB}").string());
  EXPECT_EQ(variant.target.name, "big");
  EXPECT_EQ(variant.l2.bytes, 256 << 20);
  EXPECT_EQ(variant.l2.latency, load_arch("h100").l2.latency);
  EXPECT_EQ(variant.validation, Validation::Estimated);
}

TEST(ArchFiles, TheResolvedFormStandsAlone) {
  const Files files;
  for (const std::string& name : built_in_arch_names()) {
    const std::string resolved = resolved_arch_yaml(name);
    EXPECT_EQ(resolved_arch_yaml(files.write("copy.yaml", resolved).string()), resolved);
  }
}

TEST(ArchFiles, MistakesAreRefusedWithTheirPlace) {
  const Files files;
  const auto error = [&](const std::string& line) {
    return message_of<InputError>([&] { load_arch(files.write("bad.yaml", "extends: toy\n" + line).string()); });
  };
  EXPECT_THAT(error("l2: {latancy: 5}"), AllOf(HasSubstr("bad.yaml:2:6"), HasSubstr("'l2.latency'")));
  EXPECT_THAT(error("vgprs: {granule: 0}"), AllOf(HasSubstr("bad.yaml:2:18"), HasSubstr("from 1")));
  EXPECT_THAT(error("dram: {latency: -1}"), HasSubstr("bad.yaml:2:17"));
  EXPECT_THAT(error("dram: {latency: 50}"), HasSubstr("at least l2.latency"));
  EXPECT_THAT(error("sms: 2\nsms: 3"), HasSubstr("twice"));
  EXPECT_THAT(error("issue: {scheduler: oldest}"), HasSubstr("oldest_first"));
  EXPECT_THAT(error("format: 2"), HasSubstr("format"));
  EXPECT_THAT(error("sms: ["), HasSubstr("bad.yaml:"));
  files.write("b.yaml", "extends: a.yaml");
  EXPECT_THAT(message_of<InputError>([&] { load_arch(files.write("a.yaml", "extends: b.yaml").string()); }),
              HasSubstr("circle"));
}

struct KeyRange {
  std::string key;
  // The value below the range, its two ends, and the value above it.
  std::array<std::string, 4> values;
};

const std::vector<KeyRange>& unit_shapes() {
  static const std::vector<KeyRange> keys{
      {"shared.bank_bytes", {"2", "4", "16", "32"}},
      {"l1.miss_share", {"-0.1", "0", "1", "1.1"}},
      {"l1.request_interval", {"-1", "0", "10000", "10001"}},
      {"instruction_cache.chunk_bytes", {"63", "64", "4096", "4097"}},
      {"instruction_cache.prefetch_chunks", {"-1", "0", "16", "17"}},
      {"constant_cache.ways", {"0", "1", "32", "33"}},
      {"l2.write_mask_sectors", {"-1", "0", "4", "5"}},
      {"dram.lines_per_row", {"0", "1", "4096", "8192"}},
      {"dram.open_rows", {"0", "1", "1024", "1025"}},
      {"dram.tlb_page_bytes", {"2KiB", "4KiB", "1GiB", "2GiB"}},
  };
  return keys;
}

std::string refusal_of(const std::vector<std::string>& overrides) {
  return message_of<InputError>([&] { load_arch("toy", overrides); });
}

TEST(ArchFiles, ShapesOfUnitsAreRefusedOutsideTheirRanges) {
  for (const auto& [key, values] : unit_shapes()) {
    for (const std::string& value : {values[0], values[3]}) {
      EXPECT_THAT(refusal_of({(key + "=").append(value)}), AllOf(HasSubstr(key), HasSubstr("expected")));
    }
  }
  for (const char* setting : {"shared.bank_bytes=12", "dram.lines_per_row=3", "dram.tlb_page_bytes=5000"}) {
    EXPECT_THAT(refusal_of({setting}), HasSubstr("power of two"));
  }
  EXPECT_EQ(load_arch("toy", std::vector<std::string>{"dram.tlb_reach=1024GiB", "dram.tlb_miss_latency=1"})
                .dram.tlb_page_bytes,
            2 << 20);
  EXPECT_THAT(refusal_of({"dram.tlb_reach=8GiB", "dram.tlb_page_bytes=4KiB"}), HasSubstr("times dram.tlb_page_bytes"));
}

TEST(ArchFiles, ShapesOfUnitsRunAtBothEndsOfTheirRanges) {
  for (const char* kernel : {"transpose_conflict", "constant_8_addresses"}) {
    const Input input = load_input(std::vector{data_file(std::string("corpus/small/") + kernel + ".yaml")});
    const std::uint64_t instructions = run_timed(input, {.arch = "h100"}).timing.wave_instructions;
    for (const int end : {1, 2}) {
      std::vector<std::string> settings{"dram.tlb_reach=4GiB", "dram.tlb_miss_latency=100"};
      for (const auto& [key, values] : unit_shapes()) settings.push_back(key + "=" + values[end]);
      EXPECT_EQ(run_timed(input, {.arch = "h100", .settings = settings}).timing.wave_instructions, instructions);
    }
  }
}

TEST(CompilerReports, Ptxas) {
  const std::vector<ReportedKernel> kernels = read_compiler_report(data_file("compiler_reports/ptxas.log"));
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(
      std::tie(kernels[0].name, kernels[0].target, kernels[0].vgprs, kernels[0].shared_bytes, kernels[0].scratch_bytes),
      std::tuple("sgemm_8x8", "sm_90", 96, 8192, 80));
  EXPECT_EQ(kernels[1].vgprs, 71);
}

TEST(CompilerReports, AmdgcnAssemblyWithoutItsFunctions) {
  const std::vector<ReportedKernel> kernels = read_compiler_report(data_file("compiler_reports/gfx90a.s"));
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(std::tie(kernels[0].name, kernels[0].target, kernels[0].vgprs), std::tuple("scale", "gfx90a", 2));
  EXPECT_EQ(kernels[1].shared_bytes, 1024);
}

TEST(CompilerReports, ClangRemarks) {
  std::string log;
  for (const char* field : {"Function Name: _Z1kPf", "    TotalSGPRs: 98", "    VGPRs: 102", "    AGPRs: 4",
                            "    ScratchSize [bytes/lane]: 16", "    Dynamic Stack: False", "    SGPRs Spill: 7",
                            "    VGPRs Spill: 3", "    LDS Size [bytes/block]: 512"}) {
    log += std::string("k.hip:9:1: \033[1mremark: \033[0m") + field + " [-Rpass-analysis=kernel-resource-usage]\n";
  }
  const ReportedKernel kernel = parse_compiler_report(log, "build.log").at(0);
  EXPECT_EQ(std::tie(kernel.vgprs, kernel.agprs, kernel.sgprs, kernel.scratch_bytes, kernel.shared_bytes),
            std::tuple(102, 4, 98, 16, 512));
}

TEST(CompilerReports, OtherTextIsRefused) {
  EXPECT_THAT(message_of<InputError>([] { parse_compiler_report("make: done", "x"); }), HasSubstr("ptxas -v"));
  EXPECT_THAT(
      message_of<InputError>([] { parse_compiler_report("remark: Function Name: k\nremark: VGPRs: many", "x"); }),
      HasSubstr("x:2:16"));
}

}  // namespace
}  // namespace gpusim::sim::testing
