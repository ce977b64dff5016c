#include "sim/config/yaml/document.hpp"

#include <fmt/format.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <optional>
#include <sstream>
#include <utility>

#include "isa/support/encoding.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/config/yaml/tabs.hpp"
#include "sim/config/yaml/tree_builder.hpp"

namespace gpusim::sim {
namespace {

// One of yaml-cpp's messages, in words that say what to do.
struct Rewording {
  std::string_view original;
  std::string_view meaning;
  bool blames_open_bracket = false;
};

constexpr std::string_view kMisaligned = "this is not lined up with the keys or '- ' items above it; check its indent";
constexpr std::string_view kBadEscape = "between double quotes a backslash starts an escape; use / or single quotes";
constexpr auto kRewordings = std::to_array<Rewording>({
    {"end of map flow not found", "this '{' needs a closing '}', and commas between its entries", true},
    {"end of sequence flow not found", "this '[' needs a closing ']', and commas between its items", true},
    {"end of map not found", kMisaligned},
    {"end of sequence not found", kMisaligned},
    {"illegal block entry", "a '- ' item starts a line of its own, under its key"},
    {"illegal map value",
     "this ':' starts no value; check the indent and the space after each colon, and quote text that holds ': '"},
    {"illegal flow end", "this bracket closes nothing, or closes one of the other kind"},
    {"illegal EOF in scalar", "the file ends between quotes; close them"},
    {"unknown escape character", kBadEscape},
    {"bad character found while scanning hex number", kBadEscape},
    {"the referenced anchor is not defined",
     "this alias names no '&' anchor above it; quote text that starts with '*'"},
    {"unknown token", "a value cannot start with this character; put it in quotes"},
});

Position position_after(Position at, Character character) {
  return character.code == '\n' ? Position{at.line + 1, 1}
                                : Position{at.line, at.column + static_cast<std::uint32_t>(character.bytes)};
}

// A key with a full-width colon, or a no-break space after its colon, is read as text that runs on, so yaml-cpp fails
// only on a later line.
std::optional<Position> find_lookalike_separator(std::string_view text, std::uint32_t last_line) {
  Position at{1, 1};
  bool is_key = true;
  for (char32_t previous = 0; !text.empty() && at.line <= last_line;) {
    const Character next = first_character(text);
    const char meant = ascii_lookalike(next.code);
    if ((is_key && meant == ':') || (previous == ':' && meant == ' ')) return at;
    is_key = next.code == '\n' || (is_key && next.code != ':' && next.code != '#');
    at = position_after(at, next);
    previous = next.code;
    text.remove_prefix(next.bytes);
  }
  return std::nullopt;
}

InputError explain_syntax_error(const YamlSource& source, const TreeBuilder& builder, const YAML::Exception& error) {
  const Position at = builder.position_of(error.mark);
  if (const auto separator = find_lookalike_separator(source.text, at.line))
    return {source.name, source.text, *separator, "a key ends in an ASCII colon and a plain space"};
  const std::string_view note = line_of(source.text, at.line).starts_with('\t')
                                    ? "a tab counts as two columns, so a list item goes on with exactly one more tab"
                                    : "";
  for (const Rewording& rewording : kRewordings) {
    if (!error.msg.starts_with(rewording.original)) continue;
    if (!rewording.blames_open_bracket) return {source.name, source.text, at, rewording.meaning, note};
    return {source.name, source.text, builder.innermost_open().value_or(at), rewording.meaning};
  }
  return {source.name, source.text, at, "this is not YAML: " + error.msg, note};
}

// yaml-cpp would take a look-alike indent as part of a key, and Ctrl-D as the end of the file.
void check_characters(const YamlSource& source, std::string_view text) {
  bool is_indent = true;
  for (Position at{1, 1}; !text.empty();) {
    const Character next = first_character(text);
    const bool is_blank = next.code == ' ' || next.code == '\t';
    if (next.code < ' ' && !is_blank && next.code != '\n') source.refuse(at, "YAML allows no control character");
    if (is_indent && next.code == kByteOrderMark)
      source.refuse(at, "only the start of a file may have a byte-order mark");
    if (is_indent && ascii_lookalike(next.code) == ' ')
      source.refuse(at, "only plain spaces or tabs may indent a line");
    is_indent = next.code == '\n' || (is_indent && (is_blank || next.code == '-'));
    at = position_after(at, next);
    text.remove_prefix(next.bytes);
  }
}

// yaml-cpp buffers all tokens between brackets before it reports any, so the builder's limit would apply too late.
void check_brackets(const YamlSource& source) {
  Position at{1, 0};
  std::size_t values = 0;
  for (const char c : source.text) {
    at = c == '\n' ? Position{at.line + 1, 0} : Position{at.line, at.column + 1};
    if ((c == '[' || c == '{' || c == ',') && ++values > kMaxYamlValues) {
      source.refuse(at, fmt::format("the file holds too many values; the limit is {}, and a buffer can come from a "
                                    ".npy file",
                                    kMaxYamlValues));
    }
  }
}

}  // namespace

YamlSource read_yaml_source(const std::filesystem::path& file) {
  return {file.string(), read_text_file(file, kMaxYamlBytes)};
}

YamlNode parse_yaml(const YamlSource& source, std::size_t skipped) {
  check_brackets(source);
  const std::string blanked = std::string(skipped, ' ') + source.text.substr(skipped);
  check_characters(source, blanked);
  const UntabbedText text(blanked);
  TreeBuilder builder(source, text);
  const auto check_tabs = [&](std::uint32_t last_line) {
    const std::optional<AmbiguousIndent> found = find_ambiguous_indent(blanked, builder.flows());
    if (!found || found->at.line > last_line) return;
    if (found->is_under_open_key) {
      source.refuse(found->at, fmt::format("this may be the value of the key on line {}, or its sibling; give a value "
                                           "one more tab, or else give that key a value",
                                           found->other_line));
    }
    source.refuse(found->at,
                  fmt::format("this line and line {} mix tabs and spaces, so how they line up depends on the "
                              "width of a tab; indent both with spaces",
                              found->other_line));
  };
  try {
    std::istringstream stream(text.text());
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    check_tabs(builder.position_of(error.mark).line);
    throw explain_syntax_error(source, builder, error);
  }
  check_tabs(UINT32_MAX);
  YamlNode root = builder.take();
  if (root.kind == YamlNode::Kind::Nothing) root.at = {1, 1};
  return root;
}

int take_format(const YamlSource& source, YamlNode& root, std::initializer_list<std::string_view> keys, int newest) {
  std::optional<int> given;
  std::erase_if(root.items, [&](const YamlNode& item) {
    if (std::ranges::count(keys, lower_case(item.key)) == 0) return false;
    if (given) source.refuse(item.key_at, "the version of the format is given twice");
    if (item.kind == YamlNode::Kind::Nothing) refuse_missing_value(source, item);
    const WideInt version = parse_integer(item.text).value_or(0);
    if (version < kYamlFormat || version > newest) {
      source.refuse(item.at, fmt::format("this gpusim reads files of {} {}{}{}", lower_case(item.key), kYamlFormat,
                                         newest > kYamlFormat ? fmt::format(" to {}", newest) : "",
                                         version > newest ? "; install a newer one" : ""));
    }
    given = static_cast<int>(version);
    return true;
  });
  return given.value_or(kYamlFormat);
}

void refuse_missing_value(const YamlSource& source, const YamlNode& item) {
  std::string_view cause;
  if (item.key.find(':') != std::string::npos) cause = "; YAML needs a space after a colon";
  if (item.key.find('=') != std::string::npos) cause = "; write KEY: VALUE, not KEY=VALUE";
  if (parse_real(item.key)) cause = "; a comma ends a value, so write 1024 or 1_024, and a list as [1, 2]";
  source.refuse(item.key_at, fmt::format("'{}' has no value{}", item.key, cause));
}

}  // namespace gpusim::sim
