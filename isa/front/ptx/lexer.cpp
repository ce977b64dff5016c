#include "isa/front/ptx/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::ptx {
namespace {

constexpr int kDeepestNesting = 200;
constexpr std::size_t kMostTokens = 50'000'000;
constexpr auto kTwoCharacterSymbols = std::to_array<std::string_view>({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});
constexpr auto kReservedWords = std::to_array<std::string_view>({"_", "$", "WARP_SZ", "inlined_at", "function_name"});

bool starts_name(char c) { return is_letter(c) || c == '_' || c == '$'; }
bool continues_name(char c) { return starts_name(c) || is_digit(c); }

}  // namespace

void SourceText::refuse(Position at, std::string_view message) const {
  throw InputError(file, text, at, message, note_on_grouped_thousands(text, at, ""));
}

void SourceText::refuse_case(Position at, std::string_view wanted) const {
  refuse(at, fmt::format("PTX is case-sensitive; write '{}'", wanted));
}

Lexer::Lexer(SourceText& source) : source_(source) { scan(); }

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (++lexer.depth_ > kDeepestNesting) {
    lexer.refuse(lexer.peek().position, fmt::format("brackets nest more than {} deep", kDeepestNesting));
  }
}

Token Lexer::next() {
  const Token token = token_;
  scan();
  return token;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  scan();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) unexpected(fmt::format("'{}'", text));
}

Token Lexer::expect(TokenKind kind, std::string_view what) {
  if (!at(kind)) unexpected(what);
  return next();
}

Token Lexer::expect_name(std::string_view what) {
  const Token name = expect(TokenKind::Word, what);
  check_name(name);
  return name;
}

void Lexer::check_name(const Token& name) const {
  if (name.text.find('.') != std::string_view::npos)
    refuse(name.position, "a name in PTX holds only letters, digits, _ and $; write _ in place of the dot");
  if (std::ranges::count(kReservedWords, name.text) != 0)
    refuse(name.position, fmt::format("'{}' cannot be a name in PTX; add a letter or a digit", name.text));
}

std::string_view Lexer::join_suffix(std::string_view word) {
  std::deque<std::string>& joined = source_.joined_words;
  if (joined.empty() || joined.back().data() != word.data()) joined.emplace_back(word);
  return joined.back() += next().text;
}

void Lexer::check_case() const {
  if (!at(TokenKind::Directive)) return;
  if (const std::string lower = lower_case(token_.text); lower != token_.text)
    source_.refuse_case(token_.position, lower);
}

void Lexer::unexpected(std::string_view what) const {
  check_case();
  refuse(token_.position, at(TokenKind::End) ? fmt::format("expected {}, but the file ends", what)
                                             : fmt::format("expected {}, not '{}'", what, token_.text.substr(0, 60)));
}

void Lexer::advance_to(std::size_t end) {
  for (; offset_ < std::min(end, source_.text.size()); ++offset_) {
    if (source_.text[offset_] != '\n') continue;
    ++line_;
    line_start_ = offset_ + 1;
  }
}

void Lexer::skip_blanks() {
  constexpr std::string_view kBlanks = " \t\n\r\f\x1A";
  while (true) {
    advance_to(source_.text.find_first_not_of(kBlanks, offset_));
    const std::string_view rest = source_.text.substr(offset_);
    if (rest.starts_with("//")) {
      advance_to(source_.text.find('\n', offset_));
    } else if (rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", 2);
      if (end == std::string_view::npos) refuse(here(), "this comment never ends; close it with */");
      advance_to(offset_ + end + 2);
    } else if (rest.starts_with('#')) {
      skip_line_marker();
    } else {
      return;
    }
  }
}

// The C preprocessor leaves these: # 12 "file" 1 3, or #line 12 "file". Positions stay those of the PTX itself.
void Lexer::skip_line_marker() {
  std::string_view rest = source_.text.substr(offset_ + 1, source_.text.find('\n', offset_) - offset_ - 1);
  const auto skip = [&](std::string_view characters) {
    const std::size_t count = std::min(rest.find_first_not_of(characters), rest.size());
    rest.remove_prefix(count);
    return count > 0;
  };
  skip(" \t");
  if (rest.starts_with("line")) rest.remove_prefix(4);
  skip(" \t");
  const bool names_file = skip("0123456789") && skip(" \t") && rest.starts_with('"');
  const std::size_t close = rest.find('"', 1);
  if (!names_file || close == std::string_view::npos ||
      rest.find_first_not_of("0123456789 \t\r", close + 1) != std::string_view::npos)
    refuse(here(), "PTX has no preprocessor; run cpp on the file first");
  advance_to(source_.text.find('\n', offset_));
}

std::size_t Lexer::end_of_name(std::size_t from) const {
  while (continues_name(char_at(from))) ++from;
  return from;
}

std::size_t Lexer::end_of_suffix(std::size_t dot) const {
  std::size_t end = end_of_name(dot + 1);
  while (char_at(end) == ':' && char_at(end + 1) == ':') end = end_of_name(end + 2);
  return end;
}

std::size_t Lexer::end_of_word() const {
  std::size_t end = end_of_name(offset_ + 1);
  while (char_at(end) == '.' && continues_name(char_at(end + 1))) end = end_of_suffix(end);
  return end;
}

// Takes in all that may have been meant as one number, such as 1_024 or 64 KiB, so that the error can respell it.
std::size_t Lexer::end_of_number() const {
  std::size_t end = offset_;
  while (continues_name(char_at(end)) || char_at(end) == '.') ++end;
  if (char_at(end) == ' ') {
    const std::string unit = lower_case(source_.text.substr(end + 1, end_of_name(end + 1) - end - 1));
    if (unit == "kib" || unit == "mib" || unit == "gib") return end + 1 + unit.size();
  }
  const std::string_view digits = source_.text.substr(offset_, end - offset_);
  const bool in_exponent =
      digits.find_first_not_of("0123456789.") == digits.size() - 1 && (digits.back() == 'e' || digits.back() == 'E');
  return in_exponent && (char_at(end) == '+' || char_at(end) == '-') ? end_of_name(end + 1) : end;
}

// A string ends at the next quote, even after a backslash or on a later line.
std::size_t Lexer::end_of_string() const {
  const std::size_t close = source_.text.find('"', offset_ + 1);
  if (close == std::string_view::npos) refuse(here(), "this string has no closing quote");
  if (source_.text[close - 1] == '\\' && continues_name(char_at(close + 1)))
    refuse(here(), "a backslash does not escape a quote in PTX; write \\042");
  for (const char c : source_.text.substr(offset_, close - offset_)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte > 0x7F)
      refuse(here(), fmt::format("a string in PTX holds only ASCII; write other bytes in octal, as in \\{:03o}", byte));
  }
  return close + 1;
}

void Lexer::scan() {
  skip_blanks();
  if (++tokens_ > kMostTokens) refuse(here(), fmt::format("the file is over the limit of {} tokens", kMostTokens));
  const auto take = [&](TokenKind kind, std::size_t end) {
    token_ = {kind, source_.text.substr(offset_, end - offset_), here()};
    advance_to(end);
  };
  const char first = char_at(offset_);
  const char second = char_at(offset_ + 1);
  if (offset_ == source_.text.size()) return take(TokenKind::End, offset_);
  if (starts_name(first) || (first == '%' && continues_name(second))) return take(TokenKind::Word, end_of_word());
  // .5 is a number, and .2d the suffix of a texture fetch.
  const bool is_fraction = first == '.' && is_digit(second) && char_at(offset_ + 2) != 'd';
  if (is_digit(first) || is_fraction) return take(TokenKind::Number, end_of_number());
  if (first == '.') {
    if (!continues_name(second)) refuse(here(), "a dot is followed directly by its suffix or directive, as in mov.u32");
    return take(TokenKind::Directive, end_of_suffix(offset_));
  }
  if (first == '"') return take(TokenKind::String, end_of_string());
  if (std::string_view("{}[]()<>,;:+-*/%!~&|^?=@\\").find(first) == std::string_view::npos) {
    refuse(here(), "this character has no place in PTX outside a comment");
  }
  const bool is_long = std::ranges::count(kTwoCharacterSymbols, source_.text.substr(offset_, 2)) != 0;
  take(TokenKind::Symbol, offset_ + (is_long ? 2 : 1));
}

}  // namespace gpusim::isa::ptx
