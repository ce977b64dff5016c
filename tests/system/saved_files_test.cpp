// However a file was typed or saved, the result is the same.
#include <gmock/gmock.h>

#include <functional>
#include <locale>
#include <map>

#include "tests/support/user_files.hpp"

namespace gpusim::cli {
namespace {

using Changes = std::vector<std::pair<std::string, std::string>>;

const std::vector<std::string> kFiles{"scale.isa", "fill.ptx", "fill.yaml", "slow.yaml", "study.yaml"};

// The simulated part of what the command prints.
std::string result_of(const std::string& name, const std::string& bytes, const std::string& folder = "files") {
  const UserFiles files(folder);
  files.write(name, bytes);
  const Outcome outcome = files.run(UserFiles::replaced(UserFiles::command_for(name), "csv", "json"));
  EXPECT_EQ(outcome.status, 0) << outcome.log;
  std::string figures;
  std::istringstream lines(outcome.out);
  for (nlohmann::json row; lines >> std::ws && !lines.eof() && lines >> row;) {
    const nlohmann::json flat = row.flatten();
    for (const auto& field : flat.items()) {
      if (field.key().ends_with("cycles") || field.key().ends_with("instructions") || field.key().ends_with("bytes"))
        figures += field.key() + "=" + field.value().dump() + " ";
    }
  }
  EXPECT_THAT(figures, ::testing::HasSubstr("cycles="));
  return figures;
}

const std::string& expected_of(const std::string& name) {
  static std::map<std::string, std::string> results;
  if (!results.contains(name)) results[name] = result_of(name, UserFiles::example(name));
  return results[name];
}

void expect_same_from_all(const std::function<std::string(const std::string& name, const std::string& text)>& save) {
  for (const std::string& name : kFiles)
    EXPECT_EQ(result_of(name, save(name, UserFiles::example(name))), expected_of(name)) << name;
}

void expect_same_with(const std::string& name, const Changes& changes) {
  std::string text = UserFiles::example(name);
  for (const auto& [from, to] : changes) {
    ASSERT_THAT(text, ::testing::HasSubstr(from));
    text = UserFiles::replaced(text, from, to);
  }
  EXPECT_EQ(result_of(name, text), expected_of(name)) << text;
}

std::string as_utf16(const std::string& ascii, bool is_big_endian) {
  std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) bytes += is_big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST(SavedFiles, MayComeFromWindows) {
  const auto crlf = [](const std::string& text) { return UserFiles::replaced(text, "\n", "\r\n"); };
  expect_same_from_all([&](auto&, auto& text) { return "\xEF\xBB\xBF" + crlf(text); });
  expect_same_from_all([&](auto&, auto& text) { return as_utf16(crlf(text), false); });
  expect_same_from_all([&](auto&, auto& text) { return as_utf16(text, true); });
}

TEST(SavedFiles, MayEndLinesInCr) {
  expect_same_from_all([](auto&, auto& text) { return UserFiles::replaced(text, "\n", "\r"); });
}

TEST(SavedFiles, NeedAMarkIfTheyAreUtf16) {
  for (const std::string& name : kFiles) {
    const UserFiles files;
    files.write(name, as_utf16(UserFiles::example(name), false).substr(2));
    const Outcome outcome = files.run(UserFiles::command_for(name));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.log, ::testing::AllOf(::testing::HasSubstr("~" + name + ":1:2: "),
                                              ::testing::HasSubstr("without a byte-order mark; save it as UTF-8")));
  }
}

TEST(SavedFiles, MayLackTheLastNewline) {
  expect_same_from_all([](auto&, auto& text) { return text.substr(0, text.size() - 1); });
}

TEST(SavedFiles, MayBeIndentedWithTabs) {
  expect_same_from_all([](auto&, auto& text) { return UserFiles::replaced(text, "  ", "\t"); });
  expect_same_with("fill.yaml", {{"\n    ", "\n\t  "}, {"\n  -", "\n\t-"}});
  expect_same_with("fill.yaml", {{"\n    ", "\n\t"}, {"\n  -", "\n-"}});
  expect_same_from_all([](auto&, auto& text) { return UserFiles::replaced(text, ": ", ":\t"); });
}

TEST(SavedFiles, MayHoldCommentsInUtf8GbkOrLatin1) {
  for (const std::string words : {"寄存器，越少越好", "\xBC\xC4\xB4\xE6\xC6\xF7", "Gr\xF6\xDF"}) {
    expect_same_from_all([&](auto& name, auto& text) {
      return UserFiles::replaced(text, "\n", (name == "fill.ptx" ? " // " : " # ") + words + "\n");
    });
  }
}

TEST(SavedFiles, MayLieInAnyFolder) {
  for (const std::string& name : kFiles)
    EXPECT_EQ(result_of(name, UserFiles::example(name), "my 内核 (Größe) #1"), expected_of(name)) << name;
}

TEST(SavedFiles, ReadTheSameWhereACommaIsTheDecimalMark) {
  struct Continental : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  for (const std::string& name : kFiles) expected_of(name);
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Continental));
  expect_same_from_all([](auto&, auto& text) { return text; });
  std::locale::global(before);
}

TEST(SavedFiles, MayUseAnyLetterCaseExceptInPtx) {
  std::string capitals = kScaleIsa;
  std::ranges::transform(capitals, capitals.begin(), [](unsigned char c) { return std::toupper(c); });
  EXPECT_EQ(result_of("scale.isa", capitals), expected_of("scale.isa"));
  expect_same_with(
      "fill.yaml",
      {{"program: fill.ptx", "Program: .\\FILL.ptx"}, {"kernel: fill", "KERNEL: Fill"}, {"type: u32", "Type: U32"}});
  expect_same_with("slow.yaml", {{"extends: h100", "Extends: H100"}, {"l2:", "L2:"}, {"latency", "Latency"}});
  expect_same_with("study.yaml", {{"workload: scale", "Workload: Scale"}, {"l2.latency", "L2.Latency"}});
}

TEST(SavedFiles, MayWriteNumbersInManyWays) {
  expect_same_with("scale.isa", {{"1024", "1 KIB"}, {"256", "0X100"}, {"1000", "1e3"}, {"= 32", "= 3_2"}});
  expect_same_with("fill.ptx", {{"65536", "0X10000"}, {"1000000", "1000000U"}, {"1024", "02000"}, {"<4>", "<0x4>"}});
  expect_same_with("fill.yaml", {{"256", "0X100"}, {"1024", "1 KiB"}, {"grid: 2", "grid: [2e0, 1]"}});
  expect_same_with("slow.yaml", {{"65536", "64 KiB"}, {"400", "4e2"}, {"latency: 64", "latency: 0x40"}});
  expect_same_with("study.yaml", {{"256", "0x100"}, {"300", "3_00"}});
}

TEST(SavedFiles, MayUseAnchorsAndMerges) {
  expect_same_with("fill.yaml", {{"  - name: out\n    type: u32\n", "  - <<: &word {type: u32}\n    name: out\n"},
                                 {"{name: n, type: u32,", "{<<: *word, name: n,"}});
}

TEST(SavedFiles, KeepNamesThatLookLikeKeywords) {
  expect_same_with("scale.isa", {{"v = add.f32 v, v", "If = add.f32 v, v\nRepeat: v = mov.f32 If"}, {"turn", "Step"}});
}

TEST(SavedFiles, FindEachOtherThroughLinksAndBackslashes) {
  const UserFiles files;
  std::filesystem::create_directories(files.path("project/launches"));
  std::filesystem::create_directory_symlink(files.path("project/launches"), files.path("link"));
  files.write("project/launches/new.isa", "kernel inner() {\n}\n");
  files.write("project/scale.isa", R"(include "launches\new.isa")");
  files.write("link/launch.yaml", "program: ../scale.isa\ngrid: 1\nblock: 1\n");
  EXPECT_THAT(files.run("~link/launch.yaml --arch h100").out, ::testing::HasSubstr("inner on h100"));
}

TEST(SavedFiles, KeepTheValueOfLargeNumbers) {
  const UserFiles files;
  const auto listing = [&](const std::string& number) {
    files.write("scale.isa", UserFiles::replaced(kScaleIsa, "v, v", "v, " + number));
    return files.run("compile ~scale.isa --arch h100 -o -").out;
  };
  ASSERT_NE(listing("1.0e19"), listing("1.0e18"));
  EXPECT_EQ(listing("1e19"), listing("1.0e19"));
  EXPECT_EQ(listing("10000000000000000000"), listing("1.0e19"));
}

TEST(SavedFiles, NamesOnTheCommandLineMayUseAnyLetterCase) {
  const UserFiles files;
  const Outcome plain = files.run("run ~scale.isa --arch h100 -D COUNT=2048 --arg x,start=3 --dump x=~a.npy");
  const Outcome other = files.run("RUN ~scale.isa --Arch H100 -D count=2048 --arg X,Start=3 --dump X=~b.npy");
  ASSERT_EQ(other.status, 0) << other.log;
  EXPECT_EQ(std::filesystem::file_size(files.path("b.npy")), std::filesystem::file_size(files.path("a.npy")));
  EXPECT_GT(std::filesystem::file_size(files.path("b.npy")), 2048U * 4);
}

}  // namespace
}  // namespace gpusim::cli
