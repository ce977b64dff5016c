// Launch files, --arg, .npy files and the launch that `gpusim init` writes.
#include <gmock/gmock.h>

#include "isa/support/files.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/input/launch_template.hpp"
#include "sim/input/npy.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The second kernel stores one field of its struct through another.
constexpr std::string_view kProgram = R"(.version 8.0 .target sm_80 .address_size 64
.entry k(.param .u32 n, .param .u64 data) { ret; }
.entry with_struct(.param .align 8 .b8 s[16]) {
  .reg .b32 r; .reg .b64 a;
  ld.param.u32 r, [s + 4]; ld.param.u64 a, [s + 8]; st.global.u32 [a], r;
})";

InputOptions with_arguments(const std::vector<std::string>& options) { return {.arguments = parse_arguments(options)}; }

class Launches : public ::testing::Test {
 protected:
  Launches() { files_.write("k.ptx", kProgram); }

  KernelRun run_file(const std::string& text, const InputOptions& options = {}) const {
    const std::filesystem::path file = files_.write("launch.yaml", text);
    return KernelRun(load_input({&file, 1}, options));
  }
  static std::string launch_with(const std::string& data) {
    return "program: k.ptx\nkernel: k\ngrid: 1\nblock: [1]\nargs:\n  - {name: n, type: i32, value: 1}\n  - {name: "
           "data, " +
           data + "}\n";
  }
  template <class T>
  std::vector<T> contents(const std::string& data) const {
    return run_file(launch_with(data)).values<T>("data");
  }
  std::string error_of(const std::string& text) const {
    return message_of<InputError>([&] { run_file(text); });
  }

  Files files_;
};

TEST_F(Launches, FillBuffersByRule) {
  EXPECT_THAT(contents<float>("type: f32, count: 3, init: random, seed: 1, min: -1, max: 1"),
              ElementsAre(0.5326035F, -0.747938F, 0.40186247F));
  EXPECT_THAT(contents<int>("type: i32, count: 3, init: random, seed: 1, min: -100, max: 100"),
              ElementsAre(-18, 69, 23));
  EXPECT_THAT(contents<std::uint8_t>("type: u8, count: 4, init: iota, start: 3, step: 2, modulo: 6"),
              ElementsAre(3, 5, 1, 3));
  EXPECT_THAT(contents<std::uint16_t>("type: f16, count: 2, value: [1, -2]"), ElementsAre(0x3C00, 0xC000));
  EXPECT_THAT(contents<double>("type: f64, count: 2, value: 1e3"), ElementsAre(1000, 1000));
}

TEST_F(Launches, MayHoldPlaceholdersThatOptionsReplace) {
  const std::string text = launch_with("type: i32, count: TBD, value: TODO");
  EXPECT_THAT(run_file(text, with_arguments({"data[2]=7"})).values<int>("data"), ElementsAre(7, 7));
  EXPECT_THAT(error_of(text), AllOf(HasSubstr("launch.yaml:7:"), HasSubstr("'value' must be a number, not 'TODO'")));
}

TEST_F(Launches, ReadFilesAsPeopleSaveThem) {
  const std::string text =
      "# 启动\r\nProgram: k.ptx\r\nKERNEL: K\r\ngrid: 0x1\r\nblock: 1e1\r\nargs:\r\n\t- {value: 1_024}\r\n\t- {name: "
      "data, Type: U8, count: 1 KiB}";
  EXPECT_EQ(run_file("\xEF\xBB\xBF" + text).buffer("data").bytes(), 1024);
  std::string utf16 = "\xFF\xFE";
  for (const char c : text.substr(text.find('P'))) utf16 += std::string{c, '\0'};
  EXPECT_EQ(run_file(utf16).buffer("data").bytes(), 1024);
}

TEST_F(Launches, NameThePlaceAndTheCauseOfAMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"type: f32, cuont: 4", "launch.yaml:7:29: data: unknown key 'cuont'; did you mean 'count'?"},
      {"type: f32, count: 4, count: 5", "'count' is given twice"},
      {"type: f33, count: 4", "did you mean 'f32'?"},
      {"type: f32, count: 4, seed: 1", "it goes with 'init: random'"},
      {"type: u8, count: 4, value: 256", "from 0 to 255"},
      {"type: f64, count: 1e12", "a buffer holds at most 384 GiB"},
      {"type: i32, value: 4", "it has 4 bytes, but parameter 'data' has 8"},
      {"type: f32, count: 6, texture: {width: 4, height: 2}", "needs 8 elements"},
      {"file: none.npy", "none.npy"},
  };
  for (const auto& [data, message] : mistakes) EXPECT_THAT(error_of(launch_with(data)), HasSubstr(message));
  EXPECT_THAT(error_of("program: k.ptx\ngird: 1"), AllOf(HasSubstr(":2:1"), HasSubstr("did you mean 'grid'?")));
  EXPECT_THAT(error_of("program: k.ptx\nkernel: k\ngrid: 1\nblock: 1"),
              HasSubstr("takes 2 arguments, but the launch gives 0"));
  EXPECT_THAT(error_of("program: k.ptx\nkernel: k\ngrid: 1\nblock: 2048"), HasSubstr("1 to 1024 threads"));
  EXPECT_THAT(error_of(launch_with("type: f32, count: 4") + "---\ngrid: 2"), HasSubstr("one launch"));
}

TEST_F(Launches, PackStructsFieldByField) {
  const KernelRun run = run_file(
      "program: k.ptx\nkernel: with_struct\ngrid: 1\nblock: 1\nargs:\n"
      "- {name: s.tag, type: u8, value: 1}\n- {name: s.n, type: i32, value: 77}\n- {name: s.out, type: i32, count: 1}");
  EXPECT_THAT(run.values<int>("s.out"), ElementsAre(77));
}

TEST_F(Launches, LetOptionsChangeOneArgument) {
  const std::string text = launch_with("type: i32, count: 9, init: iota");
  EXPECT_THAT(run_file(text, with_arguments({"data[2],start=5"})).values<int>("data"), ElementsAre(5, 6));
  EXPECT_EQ(run_file(text, with_arguments({"data:f32"})).values<float>("data").back(), 8.0F);
  EXPECT_THAT(run_file(text, with_arguments({"data:f32", "data[2]"})).values<float>("data"), ElementsAre(0, 0));
  EXPECT_THAT(message_of<InputError>([&] { run_file(text, with_arguments({"dat=1"})); }),
              HasSubstr("did you mean 'data'?"));
}

TEST(Arguments, AreTypedWhenTheyAreRead) {
  const isa::DataSpec spec = parse_argument("x:F16[1 KiB]=1,-2.5,texture.filter=Linear");
  EXPECT_EQ(spec.name, "x");
  EXPECT_EQ(spec.type.value(), isa::Type::F16);
  EXPECT_TRUE(spec.count->whole == 1024);
  ASSERT_EQ(spec.value->size(), 2);
  EXPECT_EQ(spec.value->back().real, -2.5);
  EXPECT_FALSE(spec.value->back().whole.has_value());
  EXPECT_EQ(spec.texture.filter.value(), isa::TextureFilter::Linear);

  const auto error_of = [](const std::string& option) {
    return message_of<InputError>([&] { parse_argument(option); });
  };
  EXPECT_THAT(error_of("x[many]"), HasSubstr("x: 'count' must be a number, not 'many'"));
  EXPECT_THAT(error_of("x[4],init=rnadom"), HasSubstr("did you mean 'random'?"));
  EXPECT_THAT(error_of("x[4],seed=1,2"), HasSubstr("expected KEY=VALUE after the comma, such as init=random, not '2'"));
  EXPECT_THAT(error_of("x[4],count=4"), HasSubstr("'count' is given twice"));
}

TEST_F(Launches, LoadAndDumpNpy) {
  const std::vector<std::uint8_t> bytes{1, 0, 2, 1};
  const std::string file = format_npy(isa::Type::I16, bytes);
  files_.write("in.npy", file);
  EXPECT_THAT(contents<std::int16_t>("file: in.npy"), ElementsAre(1, 258));
  EXPECT_THAT(error_of(launch_with("type: f32, file: in.npy")), HasSubstr("holds i16, not f32"));

  std::string big_endian = file;
  big_endian[file.find('<')] = '>';
  EXPECT_EQ(parse_npy(big_endian, "in.npy").bytes, std::string("\0\1\1\2", 4));
  for (std::size_t size = 0; size < file.size(); ++size)
    EXPECT_THROW(parse_npy(file.substr(0, size), "in.npy"), InputError);
}

TEST_F(Launches, TemplatesRunAsTheyAre) {
  const auto template_for = [](const std::filesystem::path& file, const std::string& kernel) {
    const std::string path = file.string();
    return launch_template(load_input({&file, 1}, {.kernel = kernel}), {&path, 1});
  };
  const std::string saxpy = template_for(data_file("corpus/ptx/stream.ptx"), "saxpy");
  EXPECT_THAT(saxpy, AllOf(HasSubstr("arg0, type: i32, value"), HasSubstr("arg1, type: f32, value"),
                           HasSubstr("arg2, type: f32, count")));
  EXPECT_GT(run_file(saxpy).values<float>("arg3")[0], 0);
  EXPECT_EQ(run_file(template_for(files_.folder() / "k.ptx", "with_struct")).values<int>("s.at8")[0], 256);
  EXPECT_THAT(template_for(data_file("corpus/ptx/texture.ptx"), ""), HasSubstr("texture: {width: 256, height: 256"));
  EXPECT_THAT(template_for(data_file("inputs/faults.ptx"), "scale<3>"), HasSubstr("kernel: \"demo::scale<3>\""));
}

}  // namespace
}  // namespace gpusim::sim::testing
