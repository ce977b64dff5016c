// How Hopper's instructions are read, from PTX and from .isa. What they compute is tested in tests/sim.
#include <gmock/gmock.h>

#include <regex>

#include "isa/check/requirements.hpp"
#include "isa/front/ptx/ptx.hpp"
#include "isa/front/text/object.hpp"
#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/ir/values.hpp"
#include "isa/target/costs.hpp"

namespace gpusim::isa::hopper {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Cases = std::vector<std::pair<std::string, std::string>>;

// The body starts on line 3.
Program from_ptx(const std::string& body, const std::string& directives = "") {
  return parse_ptx(".version 8.7 .target sm_90a .address_size 64 .entry k(.param .align 64 .b8 map[128]) " +
                       directives + " {\n.reg .b32 r<8>; .reg .b64 l<4>; .reg .b16 h<4>; .reg .pred p;\n" + body +
                       "\n}",
                   "k.ptx");
}

Program from_isa(const std::string& body) {
  return parse_isa("kernel k(l: ptr, r: u32, map: tensor_map) {\n" + body + "\n}\n", "k.isa").program;
}

// Without the lines' numbers, and those that make values' names unique.
std::string listing(const Program& program) {
  static const std::regex kNumbers(R"(\.\d+\b|\n line .*)");
  return std::regex_replace(print_isa(program), kNumbers, "");
}

template <class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string refusal_of_ptx(const std::string& body) {
  return message_of([&] {
    for (const Program program = from_ptx(body); const std::string& why : program.functions[0].unsupported)
      throw InputError(why);
  });
}

const std::string kProduct = "wgmma.mma_async.sync.aligned.";
const std::string kOnto = ".mbarrier::complete_tx::bytes";

const Cases kLowerings{
    {kProduct + "m64n8k16.f32.bf16.bf16 {r0, r1, r2, r3}, l0, l1, p, -1, 1, 1, 0;",
     "{r0, r1, r2, r3} = wgmma.trans.negate.f32.bf16 l0, l1, p, {r0, r1, r2, r3}"},
    {kProduct + "m64n8k16.f16.f16.f16 {r0, r1}, {r4, r5, r6, r7}, l1, 0, -1, -1, 1;",
     "{r0, r1} = wgmma_rs.trans_b.f16.f16 {r4, r5, r6, r7}, l1, 0, {0, 0}"},
    {kProduct + "sp.m64n8k64.satfinite.s32.u8.s8 {r0, r1, r2, r3}, l0, l1, r4, 0, 1;",
     "wgmma.satfinite.mixed.sparse.i32.u8 l0, l1, 1, r4, 0, {r0, r1, r2, r3}"},
    {kProduct + "m64n8k256.s32.b1.b1.and.popc {r0, r1, r2, r3}, l0, l1, 1;", "wgmma.i32.b32 l0, l1, 1, {"},
    {"wgmma.fence.sync.aligned; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 2;",
     "wgmma_fence\n    wgmma_commit\n    wgmma_wait 2"},
    {"cp.async.bulk.shared::cta.global" + kOnto + ".L2::cache_hint [r0+16], [l0], 64, [r1], l1;",
     "bulk_load [r0 + 16], l0, 64, r1, 0"},
    {"cp.async.bulk.shared::cluster.global" + kOnto + ".multicast::cluster [r0], [l0], r2, [r1], h0;",
     "t = cvt.u32.u16 h0\n    bulk_load [r0], l0, r2, r1, t"},
    {"cp.async.bulk.shared::cluster.shared::cta" + kOnto + " [r0], [r1], 64, [r2];", "bulk_send [r1], r0, 64, r2"},
    {"cp.reduce.async.bulk.global.shared::cta.bulk_group.add.noftz.f16 [l0], [r0], 64;",
     "bulk_store.add.f16 [r0], l0, 64"},
    {"cp.async.bulk.prefetch.L2.global [l0], 64;", "bulk_prefetch l0, 64"},
    {"cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 1;", "bulk_commit\n    bulk_wait.read 1"},
    {"cp.async.bulk.tensor.2d.shared::cluster.global.tile" + kOnto + " [r0], [map, {r2, r3}], [r1];",
     "t = pack 0, 32516\n    tensor_load [r0], t, r1, 0, r2, r3"},
    {"cp.async.bulk.tensor.3d.shared::cluster.global.im2col" + kOnto + " [r0], [l0, {r2, r3, r4}], [r1], {h0};",
     "tensor_load.im2col [r0], l0, r1, 0, r2, r3, r4, t"},
    {"cp.reduce.async.bulk.tensor.1d.global.shared::cta.max.bulk_group [l0, {r2}], [r0];",
     "tensor_store.max [r0], l0, r2"},
    {"cp.async.bulk.prefetch.tensor.1d.L2.global [l0, {r2}];", "tensor_prefetch l0, r2"},
    {"mbarrier.init.shared.b64 [r0+8], 3;", "mbarrier_init [r0 + 8], 3"},
    {"mbarrier.arrive.expect_tx.shared.b64 _, [r0], 64;", "\n    mbarrier_arrive [r0], 1, 64"},
    {"mbarrier.arrive_drop.noComplete.shared.b64 l0, [r0], 2;", "l0 = mbarrier_arrive.drop [r0], 2"},
    {"mbarrier.complete_tx.relaxed.cta.shared.b64 [r0], r1;", "t = neg.i32 r1\n    mbarrier_arrive [r0], 0, t"},
    {"mbarrier.try_wait.parity.shared.b64 p, [r0], r1, 1000;", "p = mbarrier_wait [r0], r1"},
    {"mbarrier.test_wait.shared.b64 p, [r0], l0;", "t = bit_extract.u32 t, 31, 1\n    p = mbarrier_test [r0], t"},
    {"cp.async.mbarrier.arrive.noinc.shared.b64 [r0];", "copy_arrive [r0], 1"},
    {"tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [r0], 1, r1;",
     "t = sub.u32 r1, 1\n    store.shared.u32 [r0 + 36], t"},
    {"fence.proxy.tensormap::generic.acquire.gpu [l0], 128;", "proxy_fence"},
    {"fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster;", "proxy_fence"},
    {"fence.mbarrier_init.release.cluster;", "order"},
    {"st.async.weak.shared::cluster" + kOnto + ".v2.b32 [r0], {r2, r3}, [r1];", "store_async.b32 [r0], r1, {r2, r3}"},
    {"red.async.relaxed.cluster.shared::cluster" + kOnto + ".inc.u32 [r0], r2, [r1];",
     "store_async.inc.u32 [r0], r1, r2"},
    {"mapa.shared::cluster.u32 r0, r1, 3;", "r0 = map_shared r1, 3"},
    {"barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait;", "cluster_arrive\n    cluster_wait.sync"},
    {"barrier.cluster.arrive;", "fence\n    cluster_arrive.sync"},
    {"mov.u32 r0, %cluster_nctaid.y;", "mov.u32 %cluster_size.y"},
};

TEST(HopperPtx, LowersEachForm) {
  for (const auto& [ptx, wanted] : kLowerings) {
    const Program program = from_ptx(ptx);
    EXPECT_THAT(program.functions[0].unsupported, IsEmpty());
    EXPECT_THAT(listing(program), HasSubstr(wanted)) << ptx;
  }
}

TEST(HopperPtx, AnArrivalAfterCopiesDoesNotWaitForThem) {
  EXPECT_THAT(listing(from_ptx("cp.async.mbarrier.arrive.shared.b64 [r0];")),
              AllOf(HasSubstr("copy_arrive [r0], 0"), ::testing::Not(HasSubstr("copy_wait"))));
}

TEST(HopperPtx, NamesTheCauseOfAMistake) {
  const Cases mistakes{
      {kProduct + "m64n16k16.f32.f16.f16 {r0, r1, r2, r3}, l0, l1, 1, 1, 1, 0, 0;", "make the shape .m64n8k16"},
      {kProduct + "m64n8k16.f32.f16.bf16 {r0, r1, r2, r3}, l0, l1, 1, 1, 1, 0, 0;", "do not go together"},
      {kProduct + "m64n8k8.f32.tf32.tf32 {r0, r1, r2, r3}, l0, l1, 1, 2, 1;", "k.ptx:3:81: expected 1 or -1"},
      {kProduct + "m64n8k8.f32.tf32.tf32 {r0, r1, r2, r3}, l0, l1, 1, 1, 1, 0, 0;", "takes 6 operands, not 8"},
      {"cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [l0, {r1}], [r0];", "expected 2 registers here, not 1"},
      {"cp.async.bulk.global.shared::cta [l0], [r0], 64;", "needs one of .bulk_group"},
      {"cp.reduce.async.bulk.global.shared::cta.bulk_group.min.f32 [l0], [r0], 64;", "does not work on f32"},
      {"tensormap.replace.tile.box_dim.global.b1024.b32 [l0], 5, r1;", "expected 0 to 4"},
  };
  for (const auto& [ptx, message] : mistakes) EXPECT_THAT(refusal_of_ptx(ptx), HasSubstr(message));
}

TEST(HopperPtx, RefusesBlackwellsByName) {
  for (const std::string name :
       {"tcgen05.fence::before_thread_sync", "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128", "st.bulk",
        "cp.async.bulk.tensor.2d.shared::cluster.global.cta_group::2", "cp.async.bulk.tensor.2d.tile::gather4",
        "cp.async.bulk.tensor.3d.im2col::w", "cp.async.bulk.global.shared::cta.bulk_group.cp_mask",
        "tensormap.replace.tile.swizzle_atomicity", "st.async.release.gpu.global.u32"}) {
    EXPECT_THAT(refusal_of_ptx(name + ";"), AllOf(HasSubstr("'" + name + "' needs"), HasSubstr("Blackwell's")));
  }
}

std::string refusal_on(const Program& program, bool Traits::*lacking) {
  Target target;
  target.name = "older";
  target.traits.matrix_unit = target.traits.warpgroups = target.traits.copy_engine = target.traits.clusters = true;
  target.traits.*lacking = false;
  return message_of([&] { require_compilable(program, target); });
}

TEST(HopperRequirements, AGpuWithoutAUnitQuotesEachUseOfIt) {
  const Program program = from_ptx(
      "wgmma.fence.sync.aligned;\nmbarrier.expect_tx.shared.b64 [r0], 16;\n"
      "tensormap.replace.tile.rank.global.b1024.b32 [l0], 1;\nld.shared::cluster.u32 r0, [r1];");
  EXPECT_THAT(refusal_on(program, &Traits::warpgroups),
              HasSubstr("k.ptx:3:1: 'wgmma.fence.sync.aligned' needs warpgroup matrix instructions (isa.warpgroups), "
                        "which older does not have"));
  EXPECT_THAT(refusal_on(program, &Traits::copy_engine),
              AllOf(HasSubstr("k.ptx:4:1: 'mbarrier.expect_tx"), HasSubstr("k.ptx:5: 'tensormap.replace")));
  EXPECT_THAT(refusal_on(program, &Traits::clusters), HasSubstr("'ld.shared::cluster.u32' needs clusters"));
  EXPECT_THAT(refusal_on(from_ptx("", ".reqnctapercluster 2"), &Traits::clusters), HasSubstr("'.reqnctapercluster'"));
  EXPECT_THAT(refusal_on(from_isa("bulk_prefetch l, 64"), &Traits::copy_engine),
              HasSubstr("k.isa:2:1: 'bulk_prefetch' needs"));
}

TEST(HopperRequirements, PlainBarriersAndClustersOfOneRunEverywhere) {
  EXPECT_EQ(refusal_on(from_ptx("mbarrier.arrive.shared.b64 l0, [r0], 2; fence.proxy.async;"), &Traits::copy_engine),
            "accepted");
  EXPECT_EQ(refusal_on(from_ptx("mov.u32 r0, %cluster_ctarank;", ".reqnctapercluster 1"), &Traits::clusters),
            "accepted");
}

TEST(HopperText, EveryFormSurvivesPrinting) {
  std::string body = "mov.u32 r0, 0;";
  for (const auto& lowering : kLowerings) body += lowering.first + "\n";
  for (int i = 0; i < 8; ++i) body += "mov.u32 r" + std::to_string(i) + ", 0;";
  const Program program =
      from_ptx(body + "mov.u64 l1, 0; mov.u16 h0, 0;", ".reqnctapercluster 2, 2 .maxclusterrank 4 .explicitcluster");
  const Program again = parse_isa(print_isa(program), "k.isa").program;
  for (const auto& lowering : kLowerings) {
    EXPECT_THAT(listing(again), HasSubstr(lowering.second));
  }
  const Program from_object = parse_object(print_object(program, {}, {}), "k.gobj").program;
  for (const Program* copy : {&again, &from_object})
    EXPECT_THAT(listing(*copy), HasSubstr("[required_cluster = (2, 2), max_cluster_blocks = 4, needs_cluster"));
}

TEST(HopperText, AllocatedCodePrintsAsItWasRead) {
  const std::string body =
      "    s0 = mov.b32 %cluster_rank\n"
      "    v[8:15] = wgmma_rs.trans_b.commit.f32.f16 v[4:7], s[2:3], p0, v[8:15]\n"
      "    tensor_load.once [s0 + 128], s[2:3], s1, 3, v0, v1\n"
      "    @p0 v[2:3] = mbarrier_arrive [v0], 1, 64\n"
      "    store_async.b32 [v0], v1, v[4:7]\n";
  EXPECT_THAT(listing(parse_isa("allocated \"h100\" [wave_size = 32]\nkernel k() {\n" + body + "}\n", "k.isa").program),
              HasSubstr(body));
}

TEST(HopperText, RangesMakeTuplesAndAMapIsItsGenericAddress) {
  const Program program = from_isa("d[2..6] = wgmma.f32.f16 l, l, 1, d[2..6]");
  EXPECT_THAT(listing(program), AllOf(HasSubstr("{d_2, d_3, d_4, d_5} = wgmma.f32.f16 l, l, 1, {d_2, d_3, d_4, d_5}"),
                                      HasSubstr("map: b8[128] @ 64"), HasSubstr("map = mov.u64 0x7f0400000040")));
  int flops = 0;
  for_each_instruction(program.functions[0], [&](const Instruction& one) { flops += flops_per_lane(one); });
  EXPECT_EQ(flops, 2 * 64 * 8 * 16 / 128);
}

TEST(HopperText, OperandsAreChecked) {
  const Cases mistakes{
      {"tensor_load [r], map, r, 0, 1, 2, 3, 4, 5", "accepted"},
      {"tensor_load [r], map, r, 0, 1, 2, 3, 4, 5, 6", "takes 1 to 5 coordinates, not 6"},
      {"tensor_prefetch.im2col map, 1, 2, 3, 4", "accepted"},
      {"tensor_prefetch.im2col map, 1, 2, 3, 4, 5", "two offsets fewer"},
      {"tensor_store.im2col [r], map, 1, 2", "takes 3 to 5 coordinates"},
      {"wgmma_wait r", "takes a constant number of groups"},
      {"bulk_store.add [r], l, 64", "needs a type, as in bulk_store.add.u32"},
      {"bulk_send.add.f32 [r], r, 64, r", "does not work on f32"},
      {"store_async.b64 [r], r, {l, l}", "accepted"},
      {"store_async.b64 [r], r, {l, l, l, l}", "writes 4, 8 or 16 bytes"},
      {"store_async.add.u32 [r], r, {r, r}", "takes one value"},
      {"d[0..3] = wgmma.f32.f16 l, l, 1, d[0..3]", "8 to 256 columns"},
      {"d[4..4] = load.global.u32 [l]", "the end of the range"},
  };
  for (const auto& mistake : mistakes)
    EXPECT_THAT(message_of([&] { from_isa(mistake.first); }), HasSubstr(mistake.second));
}

}  // namespace
}  // namespace gpusim::isa::hopper
