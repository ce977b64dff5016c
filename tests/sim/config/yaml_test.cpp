// How the text of a YAML file becomes a tree: tabs, odd characters and aliases.
#include <gmock/gmock.h>

#include <string>

#include "sim/config/yaml/document.hpp"

namespace gpusim::sim {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string in_flow_style(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::Nothing) return "~";
  if (node.kind == YamlNode::Kind::Scalar) return node.text;
  const bool is_map = node.kind == YamlNode::Kind::Map;
  std::string items;
  for (const YamlNode& item : node.items)
    items += (items.empty() ? "" : ", ") + (is_map ? item.key + ": " : "") + in_flow_style(item);
  return is_map ? "{" + items + "}" : "[" + items + "]";
}

// The tree, or the message.
std::string read_yaml(const std::string& text) {
  try {
    return in_flow_style(parse_yaml({"f", text}));
  } catch (const InputError& error) {
    return error.what();
  }
}

auto is_ambiguous_at(const std::string& place, int other_line) {
  return StartsWith("f:" + place + ": this line and line " + std::to_string(other_line) + " mix tabs and spaces");
}

TEST(YamlTabs, IndentMaps) {
  EXPECT_EQ(read_yaml("a:\n\tb:\n\t\tc:\t1\n\n\t\t\t# note\n\td: 2\ne: 3\n\t"), "{a: {b: {c: 1}, d: 2}, e: 3}");
}

TEST(YamlTabs, ContinueAListItemAsEditorsSaveIt) {
  for (const char* list :
       {"\t- a: 1\n\t\tb: 2\n\t- c: 3\n", "\t- a: 1\n\t  b: 2\n\t- c: 3\n", "- a: 1\n\tb: 2\n- c: 3\n",
        "-\ta: 1\n\tb: 2\n-\tc: 3\n", "\t-\ta: 1\n\t\tb: 2\n\t-\tc: 3\n", "\t-\n\t\ta: 1\n\t\tb: 2\n\t- c: 3\n"}) {
    EXPECT_EQ(read_yaml(std::string("args:\n") + list), "{args: [{a: 1, b: 2}, {c: 3}]}") << list;
  }
}

TEST(YamlTabs, NestWithinAListItem) {
  EXPECT_EQ(read_yaml("\t- a: 1\n\t\tb:\n\t\t\tc: 2\n\t\td: 3\n"), "[{a: 1, b: {c: 2}, d: 3}]");
  EXPECT_EQ(read_yaml("\t- a: 1\n\t  b:\n\t\t  c: 2\n"), "[{a: 1, b: {c: 2}}]");
  EXPECT_EQ(read_yaml("- a:\n\t\tb: 1\n\tc: 2\n"), "[{a: {b: 1}, c: 2}]");
  EXPECT_EQ(read_yaml("- a:\n\t- 1\n\t- 2\n\tb: 3\n"), "[{a: [1, 2], b: 3}]");
}

TEST(YamlTabs, MayMixWithSpacesWhereTheirWidthDoesNotMatter) {
  EXPECT_EQ(read_yaml("a:\n\tb: 1\nc:\n    d: 2\n"), "{a: {b: 1}, c: {d: 2}}");
  EXPECT_EQ(read_yaml("a:\n\tb:\n\t  c: 1\n\td: 2\n"), "{a: {b: {c: 1}, d: 2}}");
  EXPECT_EQ(read_yaml("a:\n    b: 1\n\t# note\n    c: 2\n"), "{a: {b: 1, c: 2}}");
  EXPECT_EQ(read_yaml("a:\n    b: [1,\n\t2,\n\t{c: 3}\n\t]\n    d: 4\n"), "{a: {b: [1, 2, {c: 3}], d: 4}}");
}

TEST(YamlTabs, AreRefusedWhereTheirWidthDecidesTheTree) {
  // Each of these is valid at two widths, with two meanings.
  EXPECT_THAT(read_yaml("a:\n  b:\n\tc: 1\n"), is_ambiguous_at("3:2", 2));
  EXPECT_THAT(read_yaml("a:\n  b:\n    c: 1\n\td: 2\n"), is_ambiguous_at("4:2", 3));
  EXPECT_THAT(read_yaml("a:\n\t- x\n    - y\n"), is_ambiguous_at("3:5", 2));
  EXPECT_THAT(read_yaml("\t- a: 1\n\t  b:\n\t\tc: 2\n"), is_ambiguous_at("3:3", 2));
  EXPECT_THAT(read_yaml("- a: # note\n\tb: 1\n"), HasSubstr("2:2: this may be the value of the key on line 1"));
  EXPECT_THAT(read_yaml("- a: &x\n\tb: 1\n"), HasSubstr("2:2: this may be the value of the key on line 1"));
}

TEST(YamlTabs, AreBlamedForTheSyntaxErrorThatTheyCause) {
  EXPECT_THAT(read_yaml("a:\n    b: 1\n\tc: 2\n"), is_ambiguous_at("3:2", 2));
  EXPECT_THAT(read_yaml("a:\n  - b: 1\n\tc: 2\n"), is_ambiguous_at("3:2", 2));
  EXPECT_THAT(read_yaml("a: b: c\nd:\n    e: 1\n\tf: 2\n"), StartsWith("f:1:5: this ':' starts no value"));
}

TEST(YamlTabs, CountAsOneColumnInAPosition) {
  const YamlNode item = parse_yaml({"f", "a:\n\t-\tb:\t1\n"}).items[0].items[0].items[0];
  EXPECT_EQ(item.key_at.column, 4);
  EXPECT_EQ(item.at.column, 7);
}

TEST(YamlCharacters, InACommentMayBeAnyBytes) {
  EXPECT_EQ(read_yaml("# \xBC\xC4\xB4\xE6\na: 1 # Gr\xF6\xDF\nb: 2 #\u00A0\xE4\n"), "{a: 1, b: 2}");
}

TEST(YamlCharacters, InAValueAreKept) { EXPECT_EQ(read_yaml("a: Gr\xF6\xDF\u3000x"), "{a: Gr\xF6\xDF\u3000x}"); }

TEST(YamlCharacters, ThatOnlyLookLikeAnIndentAreRefused) {
  EXPECT_THAT(read_yaml("a:\n  b: 1\n\u00A0\u00A0c: 2\n"),
              AllOf(StartsWith("f:3:1: only plain spaces"), HasSubstr("U+00A0")));
  EXPECT_THAT(read_yaml("a:\n  -\u3000b\n"), AllOf(StartsWith("f:2:4: only plain spaces"), HasSubstr("U+3000")));
  EXPECT_THAT(read_yaml("a: 1\n\uFEFFb: 2\n"), AllOf(StartsWith("f:2:1: "), HasSubstr("byte-order mark")));
}

TEST(YamlCharacters, ThatWouldEndTheFileEarlyAreRefused) {
  EXPECT_THAT(read_yaml("a: 1\n\x04\nb: 2\n"), StartsWith("f:2:1: YAML allows no control character"));
  EXPECT_THAT(read_yaml("a: 1\n\x1A"), AllOf(StartsWith("f:2:1: "), HasSubstr("U+001A")));
}

TEST(YamlTree, ExpandsAliasesAndMerges) {
  EXPECT_EQ(read_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, Y: 3}\nc: *a\n"),
            "{a: {x: 1, y: 2}, b: {x: 1, Y: 3}, c: {x: 1, y: 2}}");
  EXPECT_THAT(read_yaml("a: &a [*a]\n"), StartsWith("f:1:8: an alias cannot stand inside"));
}

TEST(YamlTree, RefusesAStrayComma) {
  EXPECT_THAT(read_yaml(",a: 1\n"), StartsWith("f:1:1: no key or value can start"));
  EXPECT_THAT(read_yaml("{a: 1},\n"), StartsWith("f:1:7: no key or value can start"));
}

TEST(YamlTree, LeavesGroupedThousandsToItsReaders) {
  EXPECT_THAT(read_yaml("a: [1,024\n"), AllOf(HasSubstr("needs a closing ']'"), Not(HasSubstr("one number or two"))));
}

}  // namespace
}  // namespace gpusim::sim
