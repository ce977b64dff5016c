// Tokens of the .isa format, and a cursor over them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::text {

// In a file, and again after expansion.
inline constexpr std::size_t kMostTokens = 8'000'000;

struct SourceFile {
  std::string name;
  std::string text;
};

struct Number {
  // Bits is a literal in hexadecimal: where a float is wanted it gives the bit pattern.
  enum class Kind : std::uint8_t { Integer, Bits, Real };
  Kind kind = Kind::Integer;
  std::int64_t integer = 0;
  double real = 0;
  bool has_exponent = false;  // a whole number that was written as 1e3

  bool is_real() const { return kind == Kind::Real; }
  // A literal from 2^63 up wraps in `integer`, and keeps its value in `real`.
  double as_real() const { return is_real() || real != 0 ? real : static_cast<double>(integer); }
};

enum class TokenKind : std::uint8_t { Word, Number, String, Symbol, EndOfLine, EndOfFile };

// A token points into its source, which must outlive it.
struct Token {
  TokenKind kind = TokenKind::EndOfFile;
  std::uint32_t expansion = 0;  // numbers the macro use, which makes a name such as _t private to it
  std::string_view text;
  Position position;
  const SourceFile* source = nullptr;
  Number number;

  // Keywords may be in any letter case.
  bool is(std::string_view spelling) const {
    if (text.size() != spelling.size()) return false;
    return kind == TokenKind::Symbol ? text == spelling : kind == TokenKind::Word && same_letters(text, spelling);
  }
};

[[noreturn]] void fail(const Token& at, std::string_view message);

// Ends with an end of line. Lines continue inside brackets and after a comma.
std::vector<Token> tokenize(const SourceFile& source);

// The contents of a string token, and the reverse.
std::string unquote(const Token& token);
std::string quote(std::string_view text);

// The file that a string token names. Its backslashes may be escapes, or the separators of a Windows path.
std::filesystem::path path_in(const std::filesystem::path& folder, const Token& token);

// A name as the lexer reads it back: in backquotes unless it is a plain word.
std::string spell_name(std::string_view name);

class Cursor {
 public:
  explicit Cursor(std::span<const Token> tokens);

  const Token& peek(std::size_t ahead = 0) const { return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : end_; }
  const Token& next();
  bool at_end() const { return at_ >= tokens_.size(); }
  bool at_line_end() const { return at_end() || peek().kind == TokenKind::EndOfLine || peek().is("}"); }
  // Keywords are not reserved: `end = add.u32 a, b` writes a value, and `loop:` is a label.
  bool at_keyword(std::string_view word) const;
  bool accept_keyword(std::string_view word) { return at_keyword(word) && accept(word); }
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  const Token& expect(TokenKind kind, std::string_view what);
  void end_line();
  void skip_blank_lines();
  [[noreturn]] void unexpected(std::string_view wanted) const;

  std::size_t mark() const { return at_; }
  void rewind(std::size_t to) { at_ = to; }
  std::span<const Token> since(std::size_t from) const { return tokens_.subspan(from, at_ - from); }

 private:
  std::span<const Token> tokens_;
  std::size_t at_ = 0;
  Token end_;
};

}  // namespace gpusim::isa::text
