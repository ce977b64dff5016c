#include "isa/support/numbers.hpp"

#include <gmock/gmock.h>

namespace gpusim {
namespace {

using ::testing::HasSubstr;

TEST(Numbers, AreReadInEachSpelling) {
  for (const char* text : {"1536", "+1536", "0x600", "0B11000000000", "1_536", "1.536e3", "1.5 KiB", "1.5kib"})
    EXPECT_TRUE(parse_integer(text) == 1536) << text;
  for (const char* text : {"", "1.5", "1,536", "1 KB", "--1", "2e19"}) EXPECT_FALSE(parse_integer(text)) << text;
  EXPECT_EQ(parse_real("-2.5e-1"), -0.25);
}

TEST(Numbers, ThatAreRefusedGetTheLikelyCause) {
  EXPECT_THAT(number_hint("64 KB"), HasSubstr("1000s or in 1024s"));
  EXPECT_THAT(number_hint("1,024"), HasSubstr("as in 1_024"));
  EXPECT_THAT(number_hint("1,5"), HasSubstr("takes a point"));
  EXPECT_EQ(number_hint("many"), "");
}

TEST(GroupedThousands, ShowByALeadingZero) {
  EXPECT_EQ(find_grouped_thousands("16,384 1,024"), "1,024 could be one number or two; write 1_024, or 1,24");
  EXPECT_EQ(find_grouped_thousands("1,024", ""), "1,024 could be one number or two; write 1024, or 1,24");
  for (const char* list : {"16,384", "1, 024", "1,0245", "x,024"}) EXPECT_FALSE(find_grouped_thousands(list)) << list;
}

TEST(GroupedThousands, AreNotedUnlessTheErrorPointsAtThem) {
  const std::string text = "first\nadd 1,024\nadd # 1,024\n";
  EXPECT_THAT(note_on_grouped_thousands(text, {2, 1}), HasSubstr("write 1_024"));
  EXPECT_THAT(note_on_grouped_thousands(text, {2, 7}), HasSubstr("write 1_024"));
  EXPECT_EQ(note_on_grouped_thousands(text, {2, 5}), "");
  EXPECT_EQ(note_on_grouped_thousands(text, {1, 1}), "");
  EXPECT_EQ(note_on_grouped_thousands(text, {3, 1}), "");
}

}  // namespace
}  // namespace gpusim
