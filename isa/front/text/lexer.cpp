#include "isa/front/text/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"

namespace gpusim::isa::text {
namespace {

constexpr auto kLongSymbols =
    std::to_array<std::string_view>({"..", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->"});
constexpr std::string_view kShortSymbols = "{}[]()<>=,:+-*/%&|^~!@";

bool starts_word(char c) { return is_letter(c) || c == '_' || c == '$'; }
bool continues_word(char c) { return starts_word(c) || is_digit(c); }

// Single dots belong to the word, as in `load.global.f32` and `1.5`.
std::size_t word_length(std::string_view text) {
  std::size_t n = 0;
  while (n < text.size() &&
         (continues_word(text[n]) || (text[n] == '.' && n + 1 < text.size() && continues_word(text[n + 1])))) {
    ++n;
  }
  return n;
}

bool is_hexadecimal(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

std::size_t number_length(std::string_view text) {
  std::size_t n = word_length(text);
  const bool signed_exponent = !is_hexadecimal(text) && (text[n - 1] == 'e' || text[n - 1] == 'E') &&
                               n + 1 < text.size() && (text[n] == '-' || text[n] == '+') && is_digit(text[n + 1]);
  if (signed_exponent) n += 1 + word_length(text.substr(n + 1));
  const std::size_t unit_start = std::min(text.find_first_not_of(" \t", n), text.size());
  const std::string unit = lower_case(text.substr(unit_start, word_length(text.substr(unit_start))));
  return unit == "kib" || unit == "mib" || unit == "gib" ? unit_start + unit.size() : n;
}

Number read_number(const Token& token) {
  const std::string_view text = token.text;
  const bool has_unit = lower_case(text).ends_with("ib");
  const bool looks_real = text.find('.') != std::string_view::npos && !has_unit;
  const bool has_exponent = !is_hexadecimal(text) && text.find_first_of("eE") != std::string_view::npos;
  const std::optional<WideInt> whole = looks_real ? std::nullopt : parse_integer(text);
  if (whole && !(has_exponent && *whole > std::numeric_limits<std::int64_t>::max())) {
    if (*whole > std::numeric_limits<std::uint64_t>::max()) fail(token, "this number does not fit in 64 bits");
    const Number::Kind kind = is_hexadecimal(text) ? Number::Kind::Bits : Number::Kind::Integer;
    return {kind, static_cast<std::int64_t>(*whole), static_cast<double>(*whole), has_exponent};
  }
  if (const auto real = parse_real(text)) return {Number::Kind::Real, 0, *real};
  fail(token,
       fmt::format("'{}' is not a number; write 256, 0x100, 1_024, 1e6, 64 KiB or 2.5{}", text, number_hint(text)));
}

std::size_t quoted_length(const Token& token, std::string_view text) {
  for (std::size_t n = 1; n < text.size() && text[n] != '\n'; ++n) {
    if (text[n] == text[0]) return n + 1;
    if (text[n] == '\\' && text[0] == '"') ++n;
  }
  fail(token, fmt::format("this {} is never closed", text[0]));
}

// Fills in the token that starts `text`, and gives its length.
std::size_t read_token(std::string_view text, Token& token) {
  const auto take = [&](TokenKind kind, std::size_t length) {
    token.kind = kind;
    token.text = text.substr(0, length);
    return length;
  };
  if (starts_word(text[0])) return take(TokenKind::Word, word_length(text));
  if (is_digit(text[0])) {
    take(TokenKind::Number, number_length(text));
    token.number = read_number(token);
    return token.text.size();
  }
  if (text[0] == '"') return take(TokenKind::String, quoted_length(token, text));
  if (text[0] == '`') {
    const std::size_t length = take(TokenKind::Word, quoted_length(token, text));
    token.text = text.substr(1, length - 2);
    if (token.text.empty()) fail(token, "expected a name between the backquotes");
    return length;
  }
  if (std::ranges::find(kLongSymbols, text.substr(0, 2)) != kLongSymbols.end()) return take(TokenKind::Symbol, 2);
  if (kShortSymbols.find(text[0]) != std::string_view::npos) return take(TokenKind::Symbol, 1);
  fail(token,
       "this character has no meaning here; comments start with #, and a name that is not ASCII goes in `backquotes`");
}

}  // namespace

void fail(const Token& at, std::string_view message) {
  if (at.source == nullptr) throw InputError(std::string(message));
  throw InputError(at.source->name, at.source->text, at.position, message,
                   note_on_grouped_thousands(at.source->text, at.position));
}

std::vector<Token> tokenize(const SourceFile& source) {
  std::vector<Token> tokens;
  const std::string_view text = source.text;
  constexpr std::size_t kFewestBytesPerToken = 2;  // in usual code
  tokens.reserve(std::min(text.size() / kFewestBytesPerToken, kMostTokens));
  std::uint32_t line = 1;
  std::size_t line_start = 0;
  std::vector<std::size_t> open_brackets;
  for (std::size_t at = 0; at <= text.size();) {
    Token token{.position = {line, static_cast<std::uint32_t>(at - line_start + 1)}, .source = &source};
    if (tokens.size() > kMostTokens) fail(token, fmt::format("the file is over the limit of {} tokens", kMostTokens));
    const std::string_view rest = text.substr(at);
    if (rest.empty() || rest[0] == '\n' || rest[0] == ';') {
      const bool continues = !rest.empty() && (!open_brackets.empty() || (!tokens.empty() && tokens.back().is(",")));
      token.kind = TokenKind::EndOfLine;
      if (!continues && (tokens.empty() || tokens.back().kind != TokenKind::EndOfLine)) tokens.push_back(token);
      ++at;
      if (rest.starts_with('\n')) {
        ++line;
        line_start = at;
      }
    } else if (rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r') {
      ++at;
    } else if (rest[0] == '#' || rest.starts_with("//")) {
      at += std::min(rest.find('\n'), rest.size());
    } else {
      at += read_token(rest, token);
      if (token.is("(") || token.is("[")) open_brackets.push_back(tokens.size());
      if ((token.is(")") || token.is("]")) && !open_brackets.empty()) open_brackets.pop_back();
      tokens.push_back(token);
    }
  }
  if (!open_brackets.empty()) fail(tokens[open_brackets.front()], "this bracket is never closed");
  return tokens;
}

std::string unquote(const Token& token) {
  std::string text;
  for (std::size_t at = 1; at + 1 < token.text.size(); ++at) {
    const bool escaped = token.text[at] == '\\';
    if (escaped) ++at;
    text += escaped && token.text[at] == 'n' ? '\n' : token.text[at];
  }
  return text;
}

std::filesystem::path path_in(const std::filesystem::path& folder, const Token& token) {
  std::error_code ignored;
  std::filesystem::path path = resolve_path(folder, unquote(token));
  if (std::filesystem::exists(path, ignored)) return path;
  return resolve_path(folder, std::string(token.text.substr(1, token.text.size() - 2)));
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + '"';
}

std::string spell_name(std::string_view name) {
  const bool plain = !name.empty() && starts_word(name[0]) && word_length(name) == name.size();
  return plain ? std::string(name) : fmt::format("`{}`", name);
}

Cursor::Cursor(std::span<const Token> tokens) : tokens_(tokens) {
  if (tokens.empty()) return;
  end_.position = tokens.back().position;
  end_.source = tokens.back().source;
}

const Token& Cursor::next() {
  const Token& token = peek();
  if (!at_end()) ++at_;
  return token;
}

bool Cursor::at_keyword(std::string_view word) const {
  const Token& after = peek(1);
  return peek().is(word) && !after.is("=") && !after.is(",") && !after.is("[") && !after.is(":");
}

bool Cursor::accept(std::string_view spelling) {
  if (!peek().is(spelling)) return false;
  ++at_;
  return true;
}

void Cursor::expect(std::string_view spelling) {
  if (!accept(spelling)) unexpected(fmt::format("'{}'", spelling));
}

const Token& Cursor::expect(TokenKind kind, std::string_view what) {
  if (peek().kind != kind) unexpected(what);
  return next();
}

void Cursor::end_line() {
  if (!at_line_end()) unexpected("the end of the line");
  skip_blank_lines();
}

void Cursor::skip_blank_lines() {
  while (peek().kind == TokenKind::EndOfLine) ++at_;
}

void Cursor::unexpected(std::string_view wanted) const {
  const Token& found = peek();
  if (found.kind == TokenKind::EndOfLine || at_end())
    fail(found, fmt::format("expected {} before the end of the line", wanted));
  const bool is_constant = found.kind == TokenKind::Number && !found.text.empty() && starts_word(found.text[0]);
  const bool follows_number = found.kind == TokenKind::Word && at_ > 0 && tokens_[at_ - 1].kind == TokenKind::Number;
  fail(found, fmt::format("expected {}, found {}'{}'{}", wanted, is_constant ? "the constant " : "", found.text,
                          follows_number ? number_hint(fmt::format("{} {}", tokens_[at_ - 1].text, found.text)) : ""));
}

}  // namespace gpusim::isa::text
