#include "isa/support/encoding.hpp"

#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "isa/support/error.hpp"
#include "isa/support/unicode.hpp"

namespace gpusim {
namespace {

using namespace std::string_view_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string decoded(std::string_view bytes) {
  try {
    return decode_text(bytes, "f");
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Decoding, FollowsEachByteOrderMark) {
  const std::string text = "a\u4E2D\U0001F600";
  EXPECT_EQ(decoded("\xEF\xBB\xBF" + text), text);
  EXPECT_EQ(decoded("\xFF\xFE\x61\0\x2D\x4E\x3D\xD8\0\xDE"sv), text);
  EXPECT_EQ(decoded("\xFE\xFF\0\x61\x4E\x2D\xD8\x3D\xDE\0"sv), text);
  EXPECT_EQ(decoded("\xFF\xFE\0\0\x61\0\0\0\x2D\x4E\0\0\0\xF6\1\0"sv), text);
  EXPECT_EQ(decoded("\0\0\xFE\xFF\0\0\0\x61\0\0\x4E\x2D\0\1\xF6\0"sv), text);
}

TEST(Decoding, TakesAFileWithoutText) {
  for (const std::string_view bytes : {""sv, "\xEF\xBB\xBF"sv, "\xFF\xFE"sv}) EXPECT_EQ(decoded(bytes), "");
}

TEST(Decoding, TurnsEveryLineEndIntoLf) {
  EXPECT_EQ(decoded("a\r\nb\rc\n\r\n\r\rd\r"), "a\nb\nc\n\n\n\nd\n");
  EXPECT_EQ(decoded("\xFF\xFE\x61\0\r\0\n\0"sv), "a\n");
}

TEST(Decoding, KeepsAllOtherBytes) {
  for (const std::string text : {"# \xBC\xC4\xB4\xE6\n", "# Gr\xF6\xDF\n", "\u00A0a\n\uFEFFb\x1A"}) {
    EXPECT_EQ(decoded(text), text);
    EXPECT_EQ(decoded("\xEF\xBB\xBF" + text), text);
  }
}

TEST(Decoding, RefusesAZeroByteWithItsPlaceAndItsLikelyCause) {
  const auto unmarked = HasSubstr("UTF-16 without a byte-order mark; save it as UTF-8");
  EXPECT_THAT(decoded("a\0b\0"sv), AllOf(StartsWith("f:1:2: "), unmarked));
  EXPECT_THAT(decoded("\0a\0b"sv), AllOf(StartsWith("f:1:1: "), unmarked));
  // What Windows PowerShell's >> leaves in a UTF-8 file.
  EXPECT_THAT(decoded("one\r\nt\0w\0o\0"sv), AllOf(StartsWith("f:2:2: "), unmarked));
  EXPECT_THAT(decoded("}\n\0"sv), StartsWith("f:2:1: the file ends in a zero byte"));
}

TEST(Decoding, RefusesBytesThatBelieTheirMark) {
  EXPECT_THAT(decoded("\xFF\xFE\x61\0\r\0\n\0b\0c"sv), StartsWith("f:2:2: the file starts as UTF-16LE, but"));
  EXPECT_THAT(decoded("\xFE\xFF\0\x61\xD8\x3D\0\x61"sv), StartsWith("f:1:2: the file starts as UTF-16BE, but"));
}

TEST(Characters, SurviveBeingWrittenAndRead) {
  for (const char32_t code : {U'a', U'\u00F6', U'\u4E2D', U'\U0001F600'}) {
    std::string text;
    append_utf8(text, code);
    EXPECT_EQ(first_character(text + "x").code, code);
    EXPECT_EQ(first_character(text + "x").bytes, text.size());
  }
}

TEST(Characters, ThatAreMalformedDoNotSwallowTheNext) {
  for (std::string_view text : {"\xF6x"sv, "\xE4\xB8x"sv, "\x80x"sv}) {
    EXPECT_EQ(take_character(text), kNotUtf8);
    EXPECT_EQ(text, "x");
  }
}

TEST(Characters, HaveATerminalsWidth) {
  for (const char32_t code : {U'\u0301', U'\u200D', U'\u0E31', U'\uFE0F'}) EXPECT_EQ(display_width(code), 0);
  for (const char32_t code : {U'a', U'\t', U'\u00F6', U'\uFF76'}) EXPECT_EQ(display_width(code), 1);
  for (const char32_t code : {U'\u4E2D', U'\uFF0C', U'\u26A1', U'\U0001F600'}) EXPECT_EQ(display_width(code), 2);
}

}  // namespace
}  // namespace gpusim
