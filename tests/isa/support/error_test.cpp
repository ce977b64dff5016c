#include "isa/support/error.hpp"

#include <gmock/gmock.h>

#include <string>
#include <string_view>

namespace gpusim {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string shown(std::string_view text, Position at, std::string_view note = {}) {
  return InputError("f", text, at, "wrong", note).what();
}

TEST(InputErrors, ShowAsMuchOfThePlaceAsIsKnown) {
  EXPECT_EQ(shown("a\nb c\n", {}), "f: wrong");
  EXPECT_EQ(shown("a\nb c\n", {2, 0}), "f:2: wrong\n    b c");
  EXPECT_EQ(shown("a\nb c\n", {2, 3}), "f:2:3: wrong\n    b c\n      ^");
  EXPECT_EQ(shown("a\n", {7, 3}), "f:7:3: wrong");
}

TEST(InputErrors, CountCharactersAndAlignTheCaretByWidth) {
  EXPECT_EQ(shown("\t中 x", {1, 6}), "f:1:4: wrong\n    \t中 x\n    \t   ^");
}

TEST(InputErrors, ShowPartOfALongLine) {
  const std::string message = shown(std::string(1000, 'a') + "X" + std::string(1000, 'b'), {1, 1001});
  EXPECT_THAT(message, AllOf(StartsWith("f:1:1001: wrong\n    ...a"), HasSubstr("aXb"), HasSubstr("b...\n")));
  EXPECT_LT(message.size(), 400);
}

TEST(InputErrors, PointOutWhatTheEyeCannotSee) {
  EXPECT_THAT(shown("a，b", {1, 1}), EndsWith("column 2 holds U+FF0C, which only looks like ','"));
  EXPECT_THAT(shown("\u00A0a", {1, 1}), EndsWith("column 1 holds U+00A0, which only looks like a space"));
  EXPECT_THAT(shown("\uFEFFa", {1, 1}), HasSubstr("U+FEFF, a byte-order mark"));
  EXPECT_THAT(shown("a\x1A", {1, 2}), AllOf(HasSubstr("a\uFFFD\n"), HasSubstr("U+001A, a control character")));
  EXPECT_THAT(shown("a\xF6", {1, 2}), EndsWith("column 2 is not UTF-8; save the file as UTF-8"));
  EXPECT_THAT(shown("a # ，", {1, 1}), EndsWith("^"));
}

TEST(InputErrors, CarryANoteOnlyIfTheReaderGivesOne) {
  EXPECT_THAT(shown("a 1,024", {1, 1}), EndsWith("^"));
  EXPECT_THAT(shown("a 1,024", {1, 1}, "note"), EndsWith("^\n  note"));
}

TEST(InputErrors, KeepTheirPlaceAndCauseApart) {
  const Diagnostic why = InputError("f", "中 x", {1, 5}, "wrong\nin detail", "note").diagnostic();
  EXPECT_EQ(why.file, "f");
  EXPECT_EQ(why.cause, "wrong");
  EXPECT_EQ(why.summary(), "f:1:3: wrong");
  EXPECT_EQ(InputError("no place\nmore").diagnostic().summary(), "no place");
}

TEST(InputErrors, KeepTheCauseOfAListWhenGivenAPlace) {
  const Diagnostic list("choose one:\n  a\n  b", "choose one: a, ...");
  const InputError placed("f", "", {2, 0}, list);
  EXPECT_STREQ(placed.what(), "f:2: choose one:\n  a\n  b");
  EXPECT_EQ(placed.diagnostic().summary(), "f:2: choose one: a, ...");
}

}  // namespace
}  // namespace gpusim
