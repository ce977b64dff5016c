#include "isa/front/ptx/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "isa/support/numbers.hpp"

namespace gpusim::isa::ptx {
namespace {

constexpr int kDeepestNesting = 200;
constexpr std::size_t kMostTokens = 50'000'000;
constexpr auto kTwoCharacterSymbols = std::to_array<std::string_view>({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});

bool starts_name(char c) { return is_letter(c) || c == '_' || c == '$'; }
bool continues_name(char c) { return starts_name(c) || is_digit(c); }

}  // namespace

void SourceText::refuse(Position at, std::string_view message) const {
  throw InputError(file, text, at, message, note_on_grouped_thousands(text, at, ""));
}

Lexer::Lexer(const SourceText& source) : source_(source) { scan(); }

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (++lexer.depth_ > kDeepestNesting) {
    lexer.refuse(lexer.peek().position, fmt::format("brackets nest more than {} deep", kDeepestNesting));
  }
}

std::string_view Lexer::written_between(const Token& word, const Token& directive) const {
  const auto start = static_cast<std::size_t>(word.text.data() - source_.text.data());
  const auto last = static_cast<std::size_t>(directive.text.data() - source_.lower_text.data());
  return source_.text.substr(start, last + directive.text.size() - start);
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

void Lexer::skip_line() {
  const std::uint32_t line = token_.position.line;
  while (!at(TokenKind::End) && token_.position.line == line) scan();
}

void Lexer::unexpected(std::string_view what) const {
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
  // PTX that was copied out of a binary ends in a zero byte.
  constexpr std::string_view kBlanks(" \t\n\r\f\0", 6);
  while (true) {
    advance_to(source_.text.find_first_not_of(kBlanks, offset_));
    const std::string_view rest = source_.text.substr(offset_);
    if (rest.starts_with("//")) {
      advance_to(source_.text.find('\n', offset_));
    } else if (rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", 2);
      if (end == std::string_view::npos) refuse(here(), "this comment never ends; close it with */");
      advance_to(offset_ + end + 2);
    } else {
      return;
    }
  }
}

std::size_t Lexer::end_of_name(std::size_t from, bool with_dots) const {
  while (true) {
    if (char_at(from) == ':' && char_at(from + 1) == ':') {
      from += 2;
    } else if (continues_name(char_at(from)) || (with_dots && char_at(from) == '.')) {
      ++from;
    } else {
      return from;
    }
  }
}

std::size_t Lexer::end_of_number() const {
  const std::size_t end = end_of_name(offset_, true);
  const std::size_t unit_end = char_at(end) == ' ' ? end_of_name(end + 1, true) : end;
  const std::string_view unit = std::string_view(source_.lower_text).substr(end, unit_end - end);
  if (unit == " kib" || unit == " mib" || unit == " gib") return unit_end;
  const std::string_view digits = source_.text.substr(offset_, end - offset_);
  const bool in_exponent =
      digits.find_first_not_of("0123456789.") == digits.size() - 1 && (digits.back() == 'e' || digits.back() == 'E');
  return in_exponent && (char_at(end) == '+' || char_at(end) == '-') ? end_of_name(end + 1, false) : end;
}

std::size_t Lexer::end_of_string() const {
  std::size_t end = offset_ + 1;
  for (; char_at(end) != '"'; end += char_at(end) == '\\' ? 2 : 1) {
    if (char_at(end) == '\n' || end >= source_.text.size()) refuse(here(), "this string has no closing quote");
  }
  return end + 1;
}

void Lexer::scan() {
  skip_blanks();
  if (++tokens_ > kMostTokens) refuse(here(), fmt::format("the file is over the limit of {} tokens", kMostTokens));
  const auto take = [&](TokenKind kind, std::size_t end) {
    const std::string_view text = kind == TokenKind::Directive ? std::string_view(source_.lower_text) : source_.text;
    token_ = {kind, text.substr(offset_, end - offset_), here()};
    offset_ = end;
  };
  const char first = char_at(offset_);
  const char second = char_at(offset_ + 1);
  if (offset_ == source_.text.size()) return take(TokenKind::End, offset_);
  if (starts_name(first) || (first == '%' && continues_name(second))) {
    return take(TokenKind::Word, end_of_name(offset_ + 1, true));
  }
  if (is_digit(first) || (first == '.' && is_digit(second))) return take(TokenKind::Number, end_of_number());
  if (first == '.') return take(TokenKind::Directive, end_of_name(offset_ + 1, false));
  if (first == '"') return take(TokenKind::String, end_of_string());
  if (first == '#') refuse(here(), "PTX has no preprocessor; run cpp -P on the file first");
  if (std::string_view("{}[]()<>,;:+-*/%!~&|^?=@").find(first) == std::string_view::npos) {
    refuse(here(), "this character has no place in PTX outside a comment");
  }
  const bool is_long = std::ranges::count(kTwoCharacterSymbols, source_.text.substr(offset_, 2)) != 0;
  take(TokenKind::Symbol, offset_ + (is_long ? 2 : 1));
}

}  // namespace gpusim::isa::ptx
