// Launches are recorded by hand, saved, and run again from their files.
#include "sim/driver/capture.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <numeric>

#include "isa/front/ptx/ptx.hpp"
#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/link/placement.hpp"
#include "isa/support/files.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/npy.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing::capture {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kHeader = ".version 8.3 .target sm_80 .address_size 64\n";
constexpr std::uint64_t kVariables = 0x20'0000'0000;

// Sums a list whose nodes are {next, value}. The top bits of each pointer are a tag.
std::string walk(const std::string& name = "walk", const std::string& parameters = "") {
  return ".entry " + name + "(.param .u64 k_param_0, .param .u64 k_param_1" + parameters + R"() {
    .reg .b64 %node, %out, %sum, %value; .reg .pred %p;
    ld.param.u64 %node, [k_param_0]; ld.param.u64 %out, [k_param_1]; mov.u64 %sum, 0;
  NEXT:
    and.b64 %node, %node, 0xFFFFFFFFFFFF; ld.u64 %value, [%node+8]; add.u64 %sum, %sum, %value;
    ld.u64 %node, [%node]; setp.ne.u64 %p, %node, 0; @%p bra NEXT;
    st.u64 [%out], %sum; ret; })";
}

template <class T>
std::vector<std::uint8_t> bytes_in(const T& value) {
  const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof value>>(value);
  return {bytes.begin(), bytes.end()};
}

class Capture : public ::testing::Test {
 protected:
  // Places its variables as the driver does.
  void load_module(const std::string& code) {
    const std::string ptx = kHeader + code;
    record_.image = std::make_shared<const ModuleImage>(ModuleImage{"app", ptx + '\0'});
    isa::Program& program = record_.input.program = isa::parse_ptx(ptx, "app");
    record_.input.launch = {choose_kernel(program, "").name, isa::Dim3{1}, isa::Dim3{1}};
    isa::place_symbols(program, {.variables = kVariables});
    for (const isa::Variable& variable : program.variables) {
      const std::uint64_t address = variable.address + (variable.space == isa::Space::Constant ? 2 * kVariables : 0);
      record_.memory.memory().place(BufferKind::Variable, {.name = variable.name, .count = variable.bytes}, address);
      record_.memory.copy_to_device(address, variable.initial);
      record_.variables.push_back({variable, address});
    }
  }

  std::uint64_t variable(const std::string& name) const {
    const auto name_of = [](const PlacedVariable& placed) { return placed.variable.name; };
    return std::ranges::find(record_.variables, name, name_of)->address;
  }

  template <class T>
  void store(std::uint64_t address, const T& value) {
    record_.memory.copy_to_device(address, bytes_in(value));
  }

  template <class T>
  std::uint64_t upload(const T& value) {
    const std::uint64_t address = record_.memory.allocate({.count = sizeof value});
    store(address, value);
    return address;
  }

  std::uint64_t node(std::uint64_t next, std::uint64_t value) { return upload(std::array{next, value}); }
  std::uint64_t output() { return upload(std::uint64_t{0}); }

  // Gives the launch file.
  template <class... Arguments>
  std::string save(const Arguments&... arguments) {
    record_.arguments = {bytes_in(arguments)...};
    notes_ = write_capture(record_, folder_);
    return read_text_file(folder_ / kCaptureFile);
  }

  Input load(const InputOptions& options = {}) const { return load_input(std::array{folder_ / kCaptureFile}, options); }
  InputOptions edited(const std::string& code) const {
    return {.programs = {files_.write("edited.ptx", kHeader + code)}};
  }
  std::uint64_t sum(const InputOptions& options = {}) const {
    return KernelRun(load(options)).values<std::uint64_t>("arg1")[0];
  }

  StagedBuffers stage() const {
    const Input input = load();
    return stage_buffers(resolve_launch(input.program, input.launch));
  }

  void expect_same_arguments() const {
    const std::vector<std::uint8_t> staged = stage().launch.parameters;
    const std::vector<isa::Parameter>& parameters = choose_kernel(record_.input.program, "").parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const auto first = staged.begin() + parameters[i].offset;
      EXPECT_EQ(std::vector(first, first + parameters[i].bytes), record_.arguments[i]) << "argument " << i;
    }
  }

  Files files_;
  fs::path folder_ = files_.folder() / "new" / "capture";
  LaunchRecord record_;
  std::vector<std::string> notes_;
};

TEST_F(Capture, ListsOfThousandsOfAllocationsKeepTheirTaggedPointers) {
  constexpr std::uint64_t kNodes = 5000, kTag = std::uint64_t{0xAB} << 56;
  load_module(walk());
  std::uint64_t head = 0;
  for (std::uint64_t value = 1; value <= kNodes; ++value) head = node(head, value) | kTag;
  EXPECT_LT(std::ranges::count(save(head, output()), '\n'), 50);
  EXPECT_EQ(sum(), kNodes * (kNodes + 1) / 2);
}

TEST_F(Capture, HoldsWhatIsTouchedOrPointedToAndNoMore) {
  load_module(walk());
  const std::uint64_t unrelated = node(0, 1), touched = node(0, 2), pointed_to = node(0, 3);
  std::array<std::uint8_t, 16> packed{};
  std::ranges::copy(bytes_in(pointed_to + 16), &packed[3]);
  record_.touched = {touched};
  EXPECT_THAT(save(upload(packed), output()), ::testing::ContainsRegex("arg1, type: u64, count: 1, address"));
  const StagedBuffers staged = stage();
  EXPECT_EQ(staged.context.memory().find(unrelated), nullptr);
  EXPECT_EQ(staged.context.bytes_to_read(touched + 8, 1)[0], 2);
  EXPECT_EQ(staged.context.bytes_to_read(pointed_to + 8, 1)[0], 3);
}

TEST_F(Capture, ArgumentsKeepEveryBit) {
  load_module(
      ".entry _Z1kfffd6float2s1SPfS1_S1_(.param .f32 k_param_0, .param .f32 k_param_1, .param .f32 k_param_2, "
      ".param .f64 k_param_3, .param .align 8 .b8 k_param_4[8], .param .u16 k_param_5, .param .align 8 .b8 "
      "k_param_6[40], "
      ".param .u64 k_param_7, .param .u64 k_param_8, .param .u64 k_param_9) { ret; }");
  const std::uint64_t buffer = upload(std::array{1.0F, 2.0F, 3.0F, 4.0F});
  const std::string text = save(0.1F, 0x7FC0'1234, -0.0F, -HUGE_VAL, std::array{1e-45F, 3.0F}, std::int16_t{-3},
                                std::array<std::uint64_t, 5>{7, node(0, 1) + 3, UINT64_MAX, 0, buffer + 16}, buffer,
                                buffer + 5, std::uint64_t{0});
  EXPECT_THAT(text, AllOf(HasSubstr("arg0, type: f32, value: 0.1}"), HasSubstr("arg4.y, type: f32, value: 3}"),
                          HasSubstr("arg5, type: i16, value: -3}"), HasSubstr("arg6.at8, type: u8, count: 16, file:"),
                          HasSubstr("arg8, buffer: arg6.at32, offset: 5}"), HasSubstr("arg9, type: ptr, value: 0x0}")));
  expect_same_arguments();
  const Input input = load();
  EXPECT_EQ(owner_of(resolve_launch(input.program, input.launch), "arg8"), "arg6.at32");
}

TEST_F(Capture, TensorMapsAreSpelledOutWhereALaunchFileCanSayThem) {
  load_module(".entry k(.param .align 64 .b8 k_param_0[448]) { ret; }");
  const std::uint64_t buffer = record_.memory.allocate({.count = 1 << 16});
  const TensorMap tiled{.address = buffer + 32,
                        .element = isa::Type::F16,
                        .rank = 2,
                        .sizes = {60, 8, 1, 1, 1},
                        .strides = {0, 128},
                        .box = {32, 4, 1, 1, 1},
                        .swizzle_bytes = 64};
  const TensorMap im2col{.address = buffer,
                         .element = isa::Type::F32,
                         .rank = 3,
                         .sizes = {8, 8, 2, 1, 1},
                         .strides = {0, 32, 256},
                         .box = {8, 1, 1, 1, 1},
                         .im2col = TensorMap::Im2col{16, {-1}, {1}}};
  TensorMap rounding = im2col;
  rounding.element = isa::Type::TF32;
  struct {
    std::array<std::uint32_t, 16> sizes;
    std::array<TensorMapWords, 3> maps;
  } const parameters{{1, 2}, {encode_tensor_map(tiled), encode_tensor_map(im2col), encode_tensor_map(rounding)}};
  EXPECT_THAT(save(parameters), AllOf(HasSubstr("tensor_map: {shape: [8, 60], strides: 64, box: [4, 32], swizzle: 64}"),
                                      HasSubstr("box: [16, 8], im2col.lower: -1")));
  expect_same_arguments();
}

TEST_F(Capture, VariablesAreSavedIfChangedAndPinnedIfPointedTo) {
  const std::string variables =
      ".global .u64 same = 5; .global .u64 cleared = 5; .global .u64 last[2] = {0, 100};"
      ".const .u64 fixed[2]; .global .u64 $str[2];";
  load_module(variables + walk());
  store(variable("cleared"), std::uint64_t{0});
  store(variable("$str"), std::array<std::uint64_t, 2>{variable("last"), 3000});
  store(variable("fixed"), std::array<std::uint64_t, 2>{variable("$str"), 20});
  EXPECT_THAT(save(node(variable("fixed"), 1), output()),
              AllOf(Not(HasSubstr("same")), Not(HasSubstr("$str")), HasSubstr("{name: cleared, count: 8"),
                    HasSubstr("{name: last, address:")));
  EXPECT_EQ(sum(), 3121);
  EXPECT_EQ(sum(edited(".global .u64 first[999]; .global .u64 last[2] = {0, 200};" + walk())), 3221);
  EXPECT_THAT(load(edited(walk())).notes, Contains(HasSubstr("a variable 'cleared', which this program lacks")));
  EXPECT_THAT(message_of<InputError>([&] { sum(edited(".global .u64 last[999];" + walk())); }),
              AllOf(HasSubstr("launch.yaml:"), HasSubstr("last: its 7992 bytes at 0x2000000200 reach into")));
}

TEST_F(Capture, VirtualCallsReachTheFunctionsOfTheNewBuild) {
  const auto function = [](const std::string& name, int result) {
    return fmt::format(".func (.param .b64 r) {}() {{ st.param.b64 [r], {}; ret; }}", name, result);
  };
  const std::string rest = R"(.global .u64 _ZTV1A[3] = {0, 0, area};
    .entry k(.param .u64 k_param_0, .param .u64 k_param_1) { .reg .b64 %p, %r; ld.param.u64 %p, [k_param_0];
      ld.u64 %p, [%p]; ld.u64 %p, [%p];
      { .param .b64 r; T: .callprototype (.param .b64 _) _(); call (r), %p, (), T; ld.param.b64 %r, [r]; }
      ld.param.u64 %p, [k_param_1]; st.u64 [%p], %r; ret; })";
  load_module(function("area", 1) + rest);
  EXPECT_THAT(save(upload(variable("_ZTV1A") + 16), output()), HasSubstr("{name: \"vtable for A\", address:"));
  EXPECT_THAT(notes_, Not(Contains(HasSubstr("addresses of __device__ functions"))));
  EXPECT_EQ(sum(), 1);
  EXPECT_EQ(sum(edited(function("other", 2) + function("area", 3) + rest)), 3);
}

TEST_F(Capture, OtherPointersToFunctionsGetANoteThenAndOnEveryRun) {
  load_module(".func f() { ret; } .global .u64 table = f;" + walk());
  save(node(0, 1), output());
  for (const std::vector<std::string>& notes : {notes_, load().notes})
    EXPECT_THAT(notes, Contains(HasSubstr("addresses of __device__ functions")));
}

TEST_F(Capture, APointerIntoTheConstantBankGetsANote) {
  load_module(walk());
  EXPECT_THAT(save(node(isa::window_base(isa::Space::Constant) + 8, 1), output()),
              HasSubstr("# Note: the data holds an address"));
  EXPECT_THAT(notes_, Contains(HasSubstr("__constant__")));
}

TEST_F(Capture, TheHeapKeepsItsSizeAndItsBlocks) {
  load_module(walk());
  record_.memory.set_heap_bytes(1 << 30);
  Heap& heap = record_.memory.heap();
  const std::array blocks{heap.allocate(16), heap.allocate(32), heap.allocate(16)};
  heap.release(blocks[1]);
  store(blocks[0], std::array<std::uint64_t, 2>{blocks[2], 1});
  store(blocks[2], std::array<std::uint64_t, 2>{node(0, 4), 2});
  save(blocks[0], output());
  EXPECT_EQ(sum(), 7);
  StagedBuffers staged = stage();
  EXPECT_EQ(staged.context.heap().allocate(32), blocks[1]);
  EXPECT_NE(staged.context.heap().allocate(1 << 29), 0);
  EXPECT_TRUE(staged.context.heap().release(blocks[2]));
}

TEST_F(Capture, TexturesKeepTheirHandlesAndTheirShapes) {
  using enum isa::TextureAddressing;
  load_module(walk());
  std::array<std::uint8_t, 256> texels{};
  std::iota(texels.begin(), texels.end(), 0);
  const Texture texture{upload(texels) + 32,
                        64,
                        isa::Type::U8,
                        {{4, 3, 1}, 2, true, true, true, {Wrap, Border, Clamp}, {1, 2, 3, 4}, false}};
  record_.memory.memory().add_texture(9, texture);
  save(node(0, 9), output());
  const StagedBuffers staged = stage();
  const auto parts = [](const Texture& one) {
    const isa::TextureShape& shape = one.shape;
    return std::tie(one.texels, one.pitch, one.channel, shape.size, shape.channels, shape.linear_filter,
                    shape.normalized_coordinates, shape.integers_as_floats, shape.addressing, shape.border,
                    shape.is_tiled);
  };
  EXPECT_TRUE(parts(staged.context.memory().textures().at(9)) == parts(texture));
  EXPECT_EQ(staged.context.bytes_to_read(texture.texels, 1)[0], 32);
}

TEST_F(Capture, ABufferThatAnOptionChangesStaysWhereItWas) {
  load_module(walk());
  const std::uint64_t last = upload(std::array<std::uint64_t, 4>{0, 0, 0, 10}) + 16;
  save(node(last, 1), last);
  const auto after = [&](const std::string& option) {
    return KernelRun(load({.arguments = {parse_argument(option)}})).values<std::uint64_t>("arg1");
  };
  EXPECT_THAT(after("arg1,value=9,9,0,20"), ElementsAre(9, 9, 21, 20));
  EXPECT_THAT(after("arg1:u64[5]"), ElementsAre(0, 0, 1, 0, 0));
}

TEST_F(Capture, AKernelWhoseParametersChangedIsToldWhatTheyWere) {
  load_module(walk("_Z4walkP4NodePm"));
  save(node(0, 6), output());
  fs::remove(folder_ / "launch_data/program.ptx");
  const InputOptions renamed = edited(walk("_Z4walkP4LinkPm"));
  EXPECT_EQ(sum(renamed), 6);
  EXPECT_THAT(load(renamed).notes, Contains(HasSubstr("parameters have changed")));
  EXPECT_THAT(message_of<InputError>([&] { sum(edited(walk("_Z4walkP4NodePmi", ", .param .u32 n"))); }),
              AllOf(HasSubstr("takes 3 arguments, but the launch gives 2"),
                    HasSubstr("captured from walk(Node*, unsigned long*)")));
}

TEST_F(Capture, AnAllocatedListingKeepsTheLaunchsMemory) {
  load_module(walk());
  std::uint64_t head = 0;
  for (int count = 0; count < 40; ++count) head = node(head, 1);
  save(head, output());
  const Input input = load();
  const std::string listing = isa::print_isa(KernelRun(input).compiled().program, input.launch);
  isa::ParsedIsa parsed = isa::parse_isa(listing, "listing.isa");
  EXPECT_EQ(KernelRun(link_sources({{std::move(parsed.program)}, parsed.launch})).values<std::uint64_t>("arg1")[0], 40);
}

TEST_F(Capture, NeverReplacesAFileAndLeavesNothingIfItFails) {
  const auto listing = [&] { return std::vector<fs::path>(fs::directory_iterator(folder_), fs::directory_iterator()); };
  folder_ = files_.folder();
  const fs::path own = files_.write("notes.txt", "mine");
  load_module(walk());
  const std::uint64_t head = node(0, 1), out = output();
  for (std::uint32_t handle = 1; handle <= 5000; ++handle) record_.memory.memory().add_texture(handle, {head, 4});
  EXPECT_THAT(message_of<InputError>([&] { save(head, out); }), HasSubstr("the limit is 4096 entries"));
  EXPECT_THAT(listing(), ElementsAre(own));

  for (std::uint32_t handle = 1; handle <= 5000; ++handle) record_.memory.memory().remove_texture(handle);
  save(head, out);
  EXPECT_THAT(listing(), ::testing::UnorderedElementsAre(own, folder_ / "launch.yaml", folder_ / "launch_data"));
  EXPECT_THAT(message_of<InputError>([&] { save(out, out); }), HasSubstr("launch.yaml exists"));
  EXPECT_THAT(message_of<InputError>([&] { check_capture_folder(own / "below"); }),
              HasSubstr("notes.txt is not a folder"));
  EXPECT_EQ(sum(), 1);
}

TEST_F(Capture, MistakesInTheNewKeysHaveTheirPlace) {
  files_.write("k.ptx", kHeader + ".global .u32 g; .entry k() { ret; }");
  const auto table = [&](const std::string& name, const std::array<std::uint64_t, 4>& rows) {
    files_.write(name, format_npy(isa::Type::U64, bytes_in(rows)));
  };
  table("apart.npy", {isa::kBufferBase, 8, isa::kBufferBase + 8, 8});
  table("across.npy", {isa::kBufferBase, 9, isa::kBufferBase + 8, 23});
  const auto error_of = [&](const std::string& lines) {
    const fs::path file = files_.write("a.yaml", "program: k.ptx\ngrid: 1\nblock: 1\n" + lines);
    return message_of<InputError>([&] { KernelRun(load_input({&file, 1})); });
  };
  EXPECT_THAT(error_of("memory: []"),
              HasSubstr("a.yaml:4:1: 'memory' is not in version 1 of launch files; say 'schema: 2'"));
  EXPECT_THAT(error_of("schema: 3"), HasSubstr("schema 1 to 2; install a newer one"));
  const std::string first = "{name: a, type: u8, count: 9, address: 0x10000000000}, ";
  for (const auto& [entries, message] : std::vector<std::pair<std::string, std::string>>{
           {"{type: u8, count: 1}", "needs a 'name'"},
           {"{name: a, type: u8, value: 1}", "needs a 'count', a 'file', a 'handle' or a 'heap'"},
           {"{name: a, type: u8, count: 1, address: 4096}", "'address' must be a whole number from 0x1000000000"},
           {first + "{name: b, type: u8, count: 1, address: 0x10000000008}",
            "a: its 9 bytes at 0x10000000000 reach into 'b'"},
           {first + "{name: a, heap: 16}", "given twice"},
           {"{name: a, heap: 16}, {name: b, heap: 16}", "a launch has one heap"},
           {"{name: a, pieces: apart.npy}", "give both"},
           {"{name: a, pieces: apart.npy, file: apart.npy}", "holds 32 bytes, and the pieces 16"},
           {"{name: a, pieces: across.npy, file: apart.npy}", "piece 1 has 23 bytes at 0x10000000008"},
           {"{name: a, heap: 15, address: 0x10000000000, pieces: apart.npy, file: apart.npy}", "piece 1 has 8 bytes"},
           {"{name: a, handle: 1, type: f32}", "needs the 'address' of its texels"},
           {"{name: a, handle: 1, type: f32, address: 0x10000000000, texture: {width: 4, pitch: 15}}", "from 16 to"}})
    EXPECT_THAT(error_of("schema: 2\nmemory: [" + entries + "]"), AllOf(HasSubstr("a.yaml:5:"), HasSubstr(message)));
  EXPECT_EQ(error_of("schema: 2\nmemory: [" + first + "{name: b, type: u8, count: 1, address: 0x10000000009}]"),
            "nothing was thrown");
}

}  // namespace
}  // namespace gpusim::sim::testing::capture
