// The clusters and tensor maps of a launch, from its file to the bytes that the kernel is given.
#include <gmock/gmock.h>

#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "sim/config/load.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/input/launch_template.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing::hopper {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Mistakes = std::vector<std::pair<std::string, std::string>>;

const std::string kMap = "type: f16, count: 1024, tensor_map: {shape: [16, 64], box: [8, 32]";

class HopperLaunch : public ::testing::Test {
 protected:
  Input load(const std::string& kernel, const std::string& keys, const InputOptions& options = {}) const {
    files_.write("k.ptx", ".version 8.3 .target sm_90a .address_size 64 .entry k" + kernel);
    const std::filesystem::path file = files_.write("launch.yaml", "program: k.ptx\nblock: 32\n" + keys);
    return load_input({&file, 1}, options);
  }
  static StagedBuffers stage(const Input& input) { return stage_buffers(resolve_launch(input.program, input.launch)); }
  StagedBuffers stage_struct(int bytes, const std::string& entries, const InputOptions& options = {}) const {
    return stage(load("(.param .align 64 .b8 p[" + std::to_string(bytes) + "]) { ret; }", "grid: 1\nargs:\n" + entries,
                      options));
  }
  Input load_cluster(const std::string& directives, const std::string& keys, const InputOptions& options = {}) const {
    return load("() " + directives + " { ret; }", keys, options);
  }

  template <class T>
  static T read(std::span<const std::uint8_t> bytes, std::size_t offset = 0) {
    T value{};
    std::memcpy(&value, bytes.subspan(offset, sizeof value).data(), sizeof value);
    return value;
  }
  static TensorMap map_at(const StagedBuffers& staged, std::size_t offset) {
    return decode_tensor_map(read<TensorMapWords>(staged.launch.parameters, offset));
  }
  static std::uint64_t address_of(const StagedBuffers& staged, std::string_view name) {
    return buffer_named(staged.context, name).address();
  }

  Files files_;
};

TEST_F(HopperLaunch, PassesAMapByValueWithItsAxesReversed) {
  const StagedBuffers staged = stage_struct(128, "- {name: a, " + kMap + ", swizzle: 64, fill: nan}}");
  const TensorMap map = map_at(staged, 0);
  EXPECT_EQ(map.address, address_of(staged, "a"));
  EXPECT_EQ(map.element, isa::Type::F16);
  EXPECT_THAT(map.sizes, ElementsAre(64, 16, 1, 1, 1));
  EXPECT_THAT(map.box, ElementsAre(32, 8, 1, 1, 1));
  EXPECT_EQ(map.strides[1], 128);
  EXPECT_EQ(map.swizzle_bytes, 64);
  EXPECT_TRUE(map.fills_with_nan);
}

TEST_F(HopperLaunch, ReadsStridesAndCorners) {
  const TensorMap map = map_at(stage_struct(128,
                                            "- {name: a, type: u8, count: 4096, tensor_map: {shape: [2, 3, 4, 16], "
                                            "box: [10, 16], strides: [512, 128, 32], element_strides: [1, 2, 1, 1], "
                                            "im2col: {lower: [-1, -2], upper: [0, 1]}}}"),
                               0);
  EXPECT_THAT(map.strides, ElementsAre(0, 32, 128, 512, 0));
  EXPECT_THAT(map.element_strides, ElementsAre(1, 1, 2, 1, 1));
  const TensorMap::Im2col im2col = map.im2col.value_or(TensorMap::Im2col());
  EXPECT_EQ(im2col.pixels, 10);
  EXPECT_THAT(im2col.lower, ElementsAre(-2, -1, 0));
  EXPECT_THAT(im2col.upper, ElementsAre(1, 0, 0));
}

TEST_F(HopperLaunch, PutsAMapInMemoryForAPointer) {
  const StagedBuffers staged = stage(load("(.param .u64 p) { ret; }", "grid: 1\nargs:\n- {name: a, " + kMap + "}}"));
  const auto place = read<std::uint64_t>(staged.launch.parameters);
  EXPECT_EQ(decode_tensor_map(read<TensorMapWords>(staged.context.bytes_to_read(place, 128))).address,
            address_of(staged, "a"));
}

TEST_F(HopperLaunch, AStructsMapsAreAlignedAsItsSizeShowsAndMayShareABuffer) {
  const std::string entries = "- {name: p.tail, buffer: p.a, offset: 8}\n- {name: p.a, " + kMap +
                              "}}\n- {name: p.words, buffer: p.a, type: u32, tensor_map: {shape: 512, box: 4}}";
  for (const int alignment : {64, 128}) {
    const StagedBuffers staged = stage_struct(alignment + 256, entries);
    const std::uint64_t buffer = address_of(staged, "p.a");
    EXPECT_EQ(read<std::uint64_t>(staged.launch.parameters), buffer + 16);
    EXPECT_EQ(map_at(staged, alignment).address, buffer);
    EXPECT_EQ(map_at(staged, alignment + 128).address, buffer);
    EXPECT_EQ(map_at(staged, alignment + 128).element, isa::Type::U32);
  }
}

TEST_F(HopperLaunch, AnOptionChangesOneKeyOfAMap) {
  const std::vector<std::string> options{"a,init=iota,tensor_map.box=4,16"};
  const TensorMap map =
      map_at(stage_struct(128, "- {name: a, " + kMap + "}}", {.arguments = parse_arguments(options)}), 0);
  EXPECT_THAT(map.box, ElementsAre(16, 4, 1, 1, 1));
  EXPECT_EQ(map.sizes[0], 64);
}

TEST_F(HopperLaunch, NamesThePlaceAndTheCauseOfAMistakeInAMap) {
  const Mistakes mistakes{
      {"type: f16, count: 1023, tensor_map: {shape: [16, 64], box: [8, 32]}",
       "launch.yaml:5:50: a: the tensor spans 1024 elements, but the buffer holds 1023"},
      {kMap + ", swizzle: 32}", "its box is 64 bytes wide, which is more than its swizzle of 32"},
      {kMap + ", strides: [60]}", "must be a multiple of 16"},
      {kMap + ", strides: [64, 1]}", "'strides' needs 1 number for this tensor, not 2"},
      {kMap + ", swizle: 64}", "did you mean 'tensor_map.swizzle'?"},
      {kMap + ", im2col: {lower: [0]}}", "an im2col map has 3 to 5 axes"},
      {kMap + ", by: address}", "it has 8 bytes"},
      {kMap + "}, offset: 8", "it goes with 'buffer'"},
      {"type: u8, count: 64, tensor_map: {shape: [1, 1, 1, 1, 1, 16], box: 16}", "1 to 5 axes, not 6"},
      {"type: u8, count: 64, tensor_map: {shape: -16, box: 16}", "'shape' takes whole numbers from 1"},
      {"type: u8, count: 64, tensor_map: {shape: 64}", "needs a 'shape' and a 'box'"},
      {"type: u8, count: 64", "if that is a CUtensorMap, add 'tensor_map:"},
      {"buffer: b, tensor_map: {shape: 64, box: 16}", "no argument is a buffer named 'b'"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(message_of<InputError>([&] { stage_struct(128, "- {name: a, " + mistake.first + "}"); }),
                HasSubstr(mistake.second));
  }
}

TEST_F(HopperLaunch, InitFindsMapsByValueInStructsAndBehindPointers) {
  const Input input = load(R"((.param .align 64 .b8 whole[128], .param .align 64 .b8 s[192], .param .u64 behind)
      .explicitcluster { .reg .b64 a, b, c, d, e;
      cp.async.bulk.prefetch.tensor.1d.L2.global [whole, {0}];
      mov.b64 a, s; ld.param.u64 e, [a+8]; add.s64 b, a, 64; cvta.param.u64 c, b;
      cp.async.bulk.prefetch.tensor.4d.L2.global.im2col [c, {0, 0, 0, 0}], {0, 0};
      ld.param.u64 d, [behind]; cp.async.bulk.prefetch.tensor.2d.L2.global [d, {0, 0}]; })",
                           "");
  const std::filesystem::path file =
      files_.write("init.yaml", launch_template(input, std::vector<std::string>{"k.ptx"}));
  const StagedBuffers staged = stage(load_input({&file, 1}));
  EXPECT_EQ(map_at(staged, 0).address, address_of(staged, "whole"));
  EXPECT_EQ(read<std::uint64_t>(staged.launch.parameters, 136), 256);
  EXPECT_EQ(map_at(staged, 192).rank, 4);
  EXPECT_TRUE(map_at(staged, 192).im2col);
  EXPECT_EQ(read<std::uint64_t>(staged.launch.parameters, 320), address_of(staged, "behind.tensor_map"));
}

TEST_F(HopperLaunch, InitFindsThePointersOfMapsThatTheKernelMakes) {
  const Input input = load(R"((.param .u64 tensor, .param .u64 stride, .param .u64 scratch) {
      .reg .b64 a, b, c; .reg .pred p; .shared .align 128 .b8 map[128];
      ld.param.u64 a, [tensor]; ld.param.u64 b, [stride]; ld.param.u64 c, [scratch]; setp.ne.u64 p, b, 0;
      @p tensormap.replace.tile.global_address.shared::cta.b1024.b64 [map], a;
      @p tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [map], 0, b;
      @p tensormap.replace.tile.elemtype.shared::cta.b1024.b32 [map], 10;
      tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [c], [map], 128;
      cp.async.bulk.prefetch.tensor.2d.L2.global [c, {0, 0}]; })",
                           "");
  const std::string text = launch_template(input, std::vector<std::string>{"k.ptx"});
  EXPECT_THAT(text, HasSubstr("tensor, type: bf16, count: 16777216, init: random"));
  EXPECT_THAT(text, HasSubstr("stride, type: i64, value: 256}"));
  EXPECT_THAT(text, HasSubstr("scratch, type: u8, count: 1048576}"));
}

TEST_F(HopperLaunch, InitSizesSharedMemoryAndClustersByTheKernelsConstants) {
  files_.write("k.ptx", R"(.version 8.0 .target sm_90 .address_size 64 .extern .shared .align 16 .b8 all[];
      .entry k(.param .u64 from) { .reg .b32 s, t, b; .reg .b16 mask; .reg .b64 g;
      ld.param.u64 g, [from]; mov.u32 s, all; mov.u32 t, %tid.x; add.s32 t, t, s; add.s32 b, t, 65536; mov.b16 mask, 9;
      cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster
        [s], [g], 16, [b], mask; })");
  const std::filesystem::path file = files_.folder() / "k.ptx";
  const std::string text = launch_template(load_input({&file, 1}), std::vector<std::string>{"k.ptx"});
  EXPECT_THAT(text, HasSubstr("grid: [4]\n"));
  EXPECT_THAT(text, HasSubstr("cluster: [4]  # a guess"));
  EXPECT_THAT(text, HasSubstr("shared_bytes: 66560"));
}

TEST_F(HopperLaunch, ALaunchBlockKeepsBothWhenItIsPrinted) {
  const isa::ParsedIsa first = isa::parse_isa(
      "launch {\ngrid 4\nblock 32\ncluster 2\ncluster: u32 = (1 + 2) * 3\n"
      "a: u8[512], tensor_map.shape = (2 * 8, 32), tensor_map.box = (4, 16)\n}\nkernel k(cluster: u32, a: tensor_map) "
      "{}",
      "k.isa");
  isa::ParsedIsa again = isa::parse_isa(isa::print_isa(first.program, first.launch), "k.isa");
  const StagedBuffers staged = stage(link_sources({{std::move(again.program)}, again.launch}));
  EXPECT_EQ(staged.launch.cluster, isa::Dim3{2});
  EXPECT_EQ(staged.launch.parameters[0], 9);
  EXPECT_THAT(map_at(staged, 64).sizes, ElementsAre(32, 16, 1, 1, 1));
}

TEST_F(HopperLaunch, AClusterComesFromTheOptionTheFileOrTheKernel) {
  EXPECT_EQ(stage(load_cluster("", "grid: 4")).launch.cluster, std::nullopt);
  EXPECT_EQ(stage(load_cluster(".reqnctapercluster 4", "grid: 4")).launch.cluster, isa::Dim3{4});
  EXPECT_EQ(stage(load_cluster(".maxclusterrank 2", "grid: [4, 2]\ncluster: [1, 2]")).launch.cluster,
            (isa::Dim3{1, 2}));
  EXPECT_EQ(stage(load_cluster("", "grid: 4\ncluster: 2", {.cluster = isa::Dim3{4}})).launch.cluster, isa::Dim3{4});
}

TEST_F(HopperLaunch, RefusesAClusterThatCannotLaunch) {
  const auto refusal = [&](const std::string& directives, const std::string& keys, const std::string& gpu = "h100",
                           const std::vector<std::string>& settings = {}) {
    return message_of<InputError>([&] {
      const Input input = load_cluster(directives, keys);
      const Arch arch = load_arch(gpu, settings);
      stage(input);
      require_launchable(arch, build_kernel(arch, input, {.compiler = Compiler::BuiltIn}));
    });
  };
  EXPECT_THAT(refusal("", "grid: 5\ncluster: 2"),
              HasSubstr("launch.yaml:3:7: a grid of 5 x 1 x 1 blocks does not divide"));
  EXPECT_THAT(refusal(".reqnctapercluster 4", "grid: 4\ncluster: 2"),
              HasSubstr("launch.yaml:4:10: 'k' requires clusters of 4 x 1 x 1"));
  EXPECT_THAT(refusal(".maxclusterrank 2", "grid: 3\ncluster: 3"), HasSubstr("allows at most 2 blocks in a cluster"));
  EXPECT_THAT(refusal(".explicitcluster", "grid: 4"), HasSubstr("must be launched in clusters"));
  EXPECT_THAT(refusal("", "grid: 17\ncluster: 17"), AllOf(HasSubstr("launch.yaml:4:"), HasSubstr("at most 16 blocks")));
  EXPECT_THAT(refusal(".reqnctapercluster 17", "grid: 17"),
              AllOf(HasSubstr("k.ptx:1:"), HasSubstr("at most 16 blocks")));
  EXPECT_THAT(refusal("", "grid: 2\ncluster: 2", "a100"), HasSubstr("needs clusters (isa.clusters), which a100"));
  EXPECT_THAT(refusal("", "grid: 13\ncluster: 13", "h100", {"clusters.gpcs=[12,12,12,12,12,12,12,12,12,12,12]"}),
              HasSubstr("no GPC has that many"));
}

TEST_F(HopperLaunch, AClusterOfOverEightBlocksNeedsTheOptIn) {
  const auto notes = [&](const std::string& keys) {
    return build_kernel(load_arch("h100"), load_cluster("", keys), {.compiler = Compiler::BuiltIn}).compiled.notes;
  };
  EXPECT_THAT(notes("grid: 8\ncluster: 8"), IsEmpty());
  EXPECT_THAT(notes("grid: 9\ncluster: 9"), Contains(HasSubstr("NonPortableClusterSizeAllowed")));
}

}  // namespace
}  // namespace gpusim::sim::testing::hopper
