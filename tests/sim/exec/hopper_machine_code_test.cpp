// What the machine code for mbarriers, the copy engine, warpgroups and clusters becomes, and what that computes.
#include <gmock/gmock.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "isa/front/sass/import.hpp"
#include "isa/ir/imported.hpp"
#include "isa/support/files.hpp"
#include "tests/support/sass.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using isa::Flag;
using isa::Opcode;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

isa::Function imported_kernel(const std::vector<SassLine>& lines) {
  return isa::sass::import_kernel(isa::sass::parse_disassembly(sass_kernel(lines), "k.sass"), "k").program.functions[0];
}

std::vector<isa::Instruction> instructions_of(const std::vector<SassLine>& lines) {
  return imported_kernel(lines).blocks[isa::kEntryBlock].instructions;
}

isa::Instruction instruction_of(const std::string& text) { return instructions_of({{text}})[0]; }

std::vector<std::uint32_t> indices_of(std::span<const isa::Operand> operands, std::size_t count) {
  std::vector<std::uint32_t> indices(count);
  std::transform(operands.begin(), operands.begin() + std::ssize(indices), indices.begin(),
                 [](const isa::Operand& operand) { return operand.index; });
  return indices;
}

TEST(ImportedWgmma, TakesItsDescriptorsFromFourUniformRegisters) {
  const isa::Instruction product =
      instruction_of("HGMMA.64x256x16.F32.BF16 R24, gdesc[UR8].negA.tnspB, R24, UP0, gsb0");
  EXPECT_EQ(product.opcode, Opcode::Wgmma);
  EXPECT_EQ(product.source_type, isa::Type::BF16);
  EXPECT_THAT(indices_of(product.sources, 2), ElementsAre(8, 10));
  EXPECT_EQ(product.results.back().index, 24 + 127);
  EXPECT_EQ(product.imported->steps.size(), 1);
  EXPECT_TRUE(product.flags.has(Flag::Negate) && product.flags.has(Flag::TransposeB) &&
              product.flags.has(Flag::Commit));
  EXPECT_FALSE(product.flags.has(Flag::Transpose));
}

TEST(ImportedWgmma, TwoNegationsCancel) {
  const isa::Instruction product = instruction_of("HGMMA.64x8x16.F16 R28, -R24, gdesc[UR4].negB, R28");
  EXPECT_EQ(product.opcode, Opcode::WgmmaRs);
  EXPECT_THAT(indices_of(product.sources, 5), ElementsAre(24, 25, 26, 27, 6));
  EXPECT_FALSE(product.flags.has(Flag::Negate));
}

TEST(ImportedWgmma, ASparseProductMayLeaveOutItsSelector) {
  const isa::Instruction product = instruction_of("IGMMA.SP.64x8x64.S8.U8.SAT R24, gdesc[UR8], RZ, !UPT, R28, gsb0");
  EXPECT_TRUE(product.flags.has(Flag::Sparse) && product.flags.has(Flag::Mixed) && product.flags.has(Flag::Finite));
  EXPECT_EQ(product.sources[2], isa::Operand::boolean(false));
  EXPECT_EQ(product.sources[3].index, 28);
  EXPECT_EQ(product.sources[4], isa::Operand::immediate(0));
  EXPECT_EQ(instruction_of("HGMMA.SP.64x8x32.F32 R24, gdesc[UR8], R24, R28, 0x1").sources[4].bits, 1);
}

TEST(ImportedWgmma, OneWithNoResultOnlyClosesTheGroup) {
  EXPECT_EQ(instruction_of("HGMMA.64x8x16.F16 RZ, gdesc[URZ], RZ, !UPT, gsb0").opcode, Opcode::WgmmaCommit);
}

TEST(ImportedWgmma, SoDoesOneOfNullDescriptors) {
  const auto opcode_after = [](const std::string& last) {
    return instructions_of({{"UMOV UR4, URZ"},
                            {"UMOV UR5, URZ"},
                            {"UMOV UR6, URZ"},
                            {last},
                            {"HGMMA.64x8x16.F16 R36, gdesc[UR4], R36, !UPT, gsb0"}})[4]
        .opcode;
  };
  EXPECT_EQ(opcode_after("UMOV UR7, URZ"), Opcode::WgmmaCommit);
  EXPECT_EQ(opcode_after("UMOV UR7, 0x40"), Opcode::Wgmma);
}

TEST(ImportedWgmma, FormsThatDoNotExistAreRefused) {
  for (const std::string text :
       {"HGMMA.64x8x32.F32 R24, gdesc[UR8], R24", "HGMMA.64x264x16.F32 R24, gdesc[UR8], R24",
        "HGMMA.64x8x8.F32.TF32 R24, gdesc[UR8].tnspB, R24", "HGMMA.64x8x16.F32 R24, gdesc[UR8], R24, gsb1",
        "UTCHMMA gdesc[UR4], gdesc[UR6], tmem[UR8], tmem[UR9], idesc[UR10], UPT"})
    EXPECT_THAT(message_of<InputError>([&] { instruction_of(text); }), HasSubstr(text));
}

TEST(ImportedWgmma, ItsRegistersAreLiveUntilTheWait) {
  const std::vector<isa::Instruction> code =
      instructions_of({{"HGMMA.64x8x16.F32 R24, R28, gdesc[UR4], RZ, !UPT, gsb0"},
                       {"WARPGROUP.DEPBAR.LE gsb0, 0x1"},
                       {"WARPGROUP.DEPBAR.LE gsb0, 0x0"}});
  EXPECT_EQ(code[1].live[index_of(isa::Bank::Vector)], 8);
  EXPECT_EQ(code[2].live[index_of(isa::Bank::Vector)], 0);
}

TEST(ImportedRoles, AreNamedAsInPtxAndLeaveTheLaunchsCount) {
  const isa::Function kernel = imported_kernel(
      {{"USETMAXREG.DEALLOC.CTAPOOL 0x18"}, {"USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xe8"}, {"MOV R231, 0x1"}});
  EXPECT_THAT(kernel.roles, ElementsAre("down to 24", "up to 232"));
  EXPECT_EQ(kernel.blocks[isa::kEntryBlock].instructions[1].offset, 1);
  EXPECT_EQ(kernel.resources.count(isa::Bank::Vector), 32);
}

TEST(ImportedCopies, TakeTheirOperandsFromRunsOfUniformRegisters) {
  const isa::Instruction load = instruction_of("UTMALDG.2D [UR8], [UR4], desc[UR6]");
  EXPECT_TRUE(load.opcode == Opcode::TensorLoad && load.flags.has(Flag::Once));
  EXPECT_THAT(indices_of(load.sources, 6), ElementsAre(8, 4, 9, 0, 10, 11));
  const isa::Instruction reduction = instruction_of("UTMAREDG.3D.IM2COL.INC [UR8], [UR4]");
  EXPECT_EQ(reduction.mode, isa::Mode::Inc);
  EXPECT_THAT(indices_of(reduction.sources, reduction.sources.size()), ElementsAre(8, 4, 9, 10, 11));
  EXPECT_EQ(instruction_of("UTMAPF.L2.5D.IM2COL [UR8], [UR4], UR6").sources.size(), 1 + 5 + 3);
  const isa::Instruction store = instruction_of("UBLKRED.G.S.MIN.S64 [UR6], [UR5], UR4");
  EXPECT_TRUE(store.opcode == Opcode::BulkStore && store.type == isa::Type::I64);
  EXPECT_THAT(indices_of(store.sources, 2), ElementsAre(5, 6));
}

TEST(ImportedCopies, OnlyWaitsOnTheCommitsCounterWaitForStores) {
  const std::vector<isa::Instruction> code = instructions_of({{.text = "UTMACMDFLUSH", .read_counter = 2},
                                                              {"DEPBAR.LE SB1, 0x0"},
                                                              {"DEPBAR.LE SB2, 0x3"},
                                                              {.text = "STS [R0], R1", .wait_mask = 1 << 2}});
  EXPECT_NE(code[1].opcode, Opcode::BulkWait);
  EXPECT_EQ(code[2].opcode, Opcode::BulkWait);
  EXPECT_EQ(code[2].sources[0].bits, 3);
  const isa::Imported& store = *code[3].imported;
  EXPECT_EQ(store.steps[0].opcode, Opcode::BulkWait);
  EXPECT_EQ(store.steps[store.principal].opcode, Opcode::Store);
}

Input launch_of(const std::vector<SassLine>& lines, std::uint32_t blocks, std::uint32_t threads,
                const SassHeader& header) {
  const Files files;
  const std::filesystem::path file = files.write("k.sass", sass_kernel(lines, header));
  return load_input({&file, 1}, {.grid = isa::Dim3{blocks},
                                 .block = isa::Dim3{threads},
                                 .shared_bytes = 2048,
                                 .arguments = {parse_argument("out:u32[256]")}});
}

// R0 is the thread's index in the grid, and R4 goes to its word of `out`. UR4 is the block's own shared memory.
std::vector<std::uint32_t> words_after(std::vector<SassLine> body, std::uint32_t blocks, std::uint32_t threads,
                                       const SassHeader& header = {}, const std::string& arch = "h100") {
  body.insert(body.begin(), {{"S2R R0, SR_TID.X"},
                             {"S2R R4, SR_CTAID.X"},
                             {"IMAD R0, R4, c[0x0][0x0], R0"},
                             {"S2UR UR4, SR_CgaCtaId"},
                             {"ULEA UR4, UR4, 0x400, 0x18"},
                             {"LDC.64 R2, c[0x0][0x210]"},
                             {"IMAD.WIDE R2, R0, 0x4, R2"}});
  body.insert(body.end(), {{"STG.E [R2], R4"}, {"EXIT"}});
  std::vector<std::uint32_t> words = KernelRun(launch_of(body, blocks, threads, header),
                                               {.arch = arch, .max_regs = std::nullopt, .compiler = Compiler::Real})
                                         .values<std::uint32_t>("out");
  words.resize(std::size_t{blocks} * threads);
  return words;
}

// As ptxas makes one that expects `arrivals`.
std::vector<SassLine> with_mbarrier(std::uint32_t arrivals, std::vector<SassLine> body) {
  const std::uint32_t negated = (1U << 20) - arrivals;
  body.insert(body.begin(), {{fmt::format("UMOV UR6, {:#x}", negated << 1)},
                             {fmt::format("UMOV UR7, {:#x}", negated << 11)},
                             {"SYNCS.EXCH.64 URZ, [UR4], UR6"}});
  return body;
}

TEST(ImportedMbarriers, APhaseNeedsItsArrivalsAndItsBytes) {
  const auto completes = [](const std::string& last) {
    return words_after(with_mbarrier(2, {{"MOV R5, 0x10"},
                                         {"SYNCS.ARRIVE.TRANS64 RZ, [UR4], R5"},
                                         {"SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR4], RZ"},
                                         {last},
                                         {"SYNCS.PHASECHK.TRANS64 P0, [UR4], RZ"},
                                         {"SEL R4, RZ, 0x1, !P0"}}),
                       1, 1)[0];
  };
  EXPECT_EQ(completes("SYNCS.ARRIVE.TRANS64.RED.A0TX RZ, [UR4], R5"), 1);
  EXPECT_EQ(completes("SYNCS.ARRIVE.TRANS64.RED.A0TR RZ, [UR4], R5"), 0);
  EXPECT_EQ(completes("NOP"), 0);
}

TEST(ImportedConstants, ADebugBuildReadsTheDriversFieldsThroughARegister) {
  EXPECT_THAT(words_after({{"MOV R4, 0x8"}, {"LDC R4, c[0x0][R4+0x4]"}}, 3, 1), Each(3));
}

// ptxas folds a neg.f16x2 into the product.
TEST(ImportedProducts, MayNegateAFactor) {
  const auto sum_of = [](const std::string& factors) {
    return std::bit_cast<float>(words_after({{"MOV R8, 0x3c003c00"},
                                             {"MOV R9, 0x3c003c00"},
                                             {"MOV R10, 0x40004000"},
                                             {"HMMA.1688.F32 R4, " + factors + ", RZ"}},
                                            1, 32)[0]);
  };
  EXPECT_EQ(sum_of("R8, R10"), 16);
  EXPECT_EQ(sum_of("-R8, R10"), -16);
  EXPECT_EQ(sum_of("-R8, -R10"), 16);
}

// This is how ptxas gives each lane of an arrive.noComplete its own pending count.
TEST(ImportedMbarriers, EachLaneFindsTheCountBeforeItsOwnArrival) {
  EXPECT_THAT(words_after(with_mbarrier(9, {{"MOV R5, 0x2"},
                                            {"SYNCS.ARRIVE.TRANS64.TMASK.ART0 R6, [UR4], R5"},
                                            {"RPCMOV.32 Rpc.HI, R7"},
                                            {"S2R R7, SR_LTMASK"},
                                            {"LOP3.LUT R6, R6, R7, RZ, 0x40, !PT"},
                                            {"RPCMOV.32 R7, Rpc.HI"},
                                            {"POPC R6, R6"},
                                            {"SHF.R.U32.HI R7, RZ, 0xb, R7"},
                                            {"IMAD R7, R6, R5, R7"},
                                            {"IADD3 R4, -R7, 0x100000, RZ"}}),
                          1, 3),
              ElementsAre(9, 7, 5));
}

// Of 5 arrivals 3 are pending. Three lanes drop out, which they add to the word themselves, and complete the phase.
TEST(ImportedMbarriers, AmperesWordKeepsItsOwnLayout) {
  const auto half_at = [](int offset) {
    return words_after({{"MOV R6, 0x3ffffffb"},
                        {"MOV R7, 0x7ffffffd"},
                        {"STS.64 [UR4], R6"},
                        {"ATOMS.POPC.INC.32 RZ, [UR4]"},
                        {"ATOMS.ARRIVE.64 R6, [UR4]"},
                        {offset < 0 ? "MOV R4, R7" : fmt::format("LDS R4, [UR4+{:#x}]", offset)}},
                       1, 3, {"sm_80"}, "a100");
  };
  EXPECT_THAT(half_at(-1), ElementsAre(0x7FFFFFFD, 0x7FFFFFFE, 0x7FFFFFFF));
  EXPECT_THAT(half_at(0), Each(0x3FFFFFFE));
  EXPECT_THAT(half_at(4), Each(0xFFFFFFFE));
}

SassHeader in_clusters_of(int blocks) {
  return {.attributes = fmt::format(".byte 0x04, 0x3d, 0x0c, 0x00\n.word {}, 1, 1", blocks)};
}

TEST(ImportedClusters, TheDriversReciprocalGivesEachBlockItsCluster) {
  for (const int size : {1, 3, 7}) {
    const std::vector<std::uint32_t> clusters =
        words_after({{"I2FP.F32.U32 R4, R0"}, {"FMUL R4, R4, c[0x0][0x150]"}, {"F2I.U32.TRUNC.NTZ R4, R4"}}, 21 * 10, 1,
                    in_clusters_of(size));
    for (std::size_t block = 0; block < clusters.size(); ++block) EXPECT_EQ(clusters[block], block / size);
  }
}

TEST(ImportedClusters, SharedMemoryIsTheBlocksOwnOrItsClusters) {
  const auto is_in = [](const std::string& space) {
    return words_after({{"MOV R6, 0x1000400"},
                        {"S2R R7, SR_SWINHI"},
                        {fmt::format("QSPC.E.{} P0, RZ, [R6]", space)},
                        {"SEL R4, RZ, 0x1, !P0"}},
                       2, 1, in_clusters_of(2));
  };
  EXPECT_THAT(is_in("S"), ElementsAre(0, 1));
  EXPECT_THAT(is_in("D"), ElementsAre(1, 1));
  EXPECT_THAT(is_in("G"), ElementsAre(0, 0));
}

TEST(ImportedClusters, AStoreGoesOntoTheOtherBlocksBarrier) {
  EXPECT_THAT(words_after(with_mbarrier(1, {{"MOV R5, 0x4"},
                                            {"SYNCS.ARRIVE.TRANS64 RZ, [UR4], R5"},
                                            {"UCGABAR_ARV"},
                                            {"UCGABAR_WAIT"},
                                            {"MOV R7, UR4"},
                                            {"LOP3.LUT R7, R7, 0x1000000, RZ, 0x3c, !PT"},
                                            {"IADD3 R6, R7, 0x10, RZ"},
                                            {"IADD3 R5, R0, 0x64, RZ"},
                                            {"STAS [R6.64], R5"},
                                            {".L_x_0:"},
                                            {"SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], RZ"},
                                            {"@!P0 BRA `(.L_x_0)"},
                                            {"LDS R4, [UR4+0x10]"}}),
                          2, 1, in_clusters_of(2)),
              ElementsAre(101, 100));
}

TEST(ImportedClusters, CodeForHopperAloneIsRefusedElsewhereByName) {
  EXPECT_THAT(message_of<InputError>([] { words_after({}, 1, 1, {"sm_90a"}, "a100"); }),
              AllOf(HasSubstr("sm_90a"), HasSubstr("a100")));
}

std::int64_t cycles_of(const std::vector<SassLine>& lines, const SassHeader& header, const std::string& arch) {
  return static_cast<std::int64_t>(run_timed(launch_of(lines, 1, 1, header), {.arch = arch}).timing.cycles.count());
}

TEST(ImportedCopies, AWaitForStoresMayRideOnAnInstructionWithACounterOfItsOwn) {
  const auto cycles_with = [](std::uint64_t wait_mask) {
    return cycles_of({{"ULDC.64 UR6, c[0x0][0x210]"},
                      {"UMOV UR4, 0x400"},
                      {"UMOV UR5, 0x1"},
                      {"UBLKCP.G.S [UR6], [UR4], UR5"},
                      {.text = "UTMACMDFLUSH", .read_counter = 1},
                      {.text = "POPC R4, R0", .write_counter = 0, .wait_mask = wait_mask},
                      {.text = "UTMACMDFLUSH", .read_counter = 1, .wait_mask = 1},
                      {"DEPBAR.LE SB1, 0x0"},
                      {"EXIT"}},
                     {}, "h100");
  };
  EXPECT_GE(cycles_with(1 << 1), cycles_with(0));
}

// The second copy starts only after the poll, so two trips to memory follow each other if the poll waits for the first.
TEST(ImportedMbarriers, AmperesPollWaitsForCopiesToLand) {
  const auto cycles_with = [](const std::string& attributes) {
    return cycles_of({{"LDC.64 R2, c[0x0][0x210]"},
                      {"MOV R6, 0x3fffffff"},
                      {"MOV R7, 0x7fffffff"},
                      {"STS.64 [RZ], R6"},
                      {"LDGSTS.E [0x10], [R2.64]"},
                      {"ARRIVES.LDGSTSBAR.64 [URZ]"},
                      {".L_x_0:"},
                      {.text = "LDS R5, [0x4]", .write_counter = 0},
                      {.text = "ISETP.GE.AND P0, PT, R5, RZ, PT", .wait_mask = 1},
                      {"@P0 BRA `(.L_x_0)"},
                      {"LDGSTS.E [0x20], [R2.64+0x80]"},
                      {"EXIT"}},
                     {"sm_80", attributes}, "a100");
  };
  EXPECT_GT(cycles_with(".byte 0x04, 0x39, 0x10, 0x00\n.word 0x60, 0xff, 0x4, 0x3f0106"), cycles_with("") + 200);
}

TEST(HopperRecordings, GiveTheH100sOutputs) {
  const nlohmann::json expected = nlohmann::json::parse(read_text_file(data_file("hopper_forms/expected.json")));
  for (const std::string kernel :
       {"trade_registers", "cluster_async", "bulk_in_cluster", "tensor_multicast", "wgmma_groups"}) {
    const std::string name = "small/" + kernel + ".yaml", launch = read_text_file(data_file("hopper_forms/" + name));
    const Files files;
    const std::filesystem::path file =
        files.write("k.yaml", "program: " + data_file("sass/" + kernel + "-sm_90a.sass").string() +
                                  launch.substr(launch.find('\n')));
    const KernelRun run(load_input({&file, 1}, {}), kAsBuilt);
    for (const auto& buffer : expected.at(name).items())
      EXPECT_EQ(crc32(run.bytes(buffer.key())), buffer.value().at("crc32")) << kernel << ": " << buffer.key();
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
