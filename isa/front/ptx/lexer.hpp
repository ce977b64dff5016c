// PTX text as a stream of tokens. It takes what ptxas takes, and besides that any bytes in a comment.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "isa/support/error.hpp"

namespace gpusim::isa::ptx {

struct SourceText {
  std::string_view text;
  std::string file;
  std::deque<std::string> joined_words;  // words that were written apart from their suffixes

  [[noreturn]] void refuse(Position at, std::string_view message) const;
  [[noreturn]] void refuse_case(Position at, std::string_view wanted) const;
};

enum class TokenKind : std::uint8_t {
  End,
  Word,       // a name or an opcode, with its dots: %tid.x, ld.global.L2::128B.f32
  Directive,  // .reg
  Number,
  String,  // with its quotes
  Symbol,
};

struct Token {
  TokenKind kind = TokenKind::End;
  std::string_view text;
  Position position;
};

class Lexer {
 public:
  explicit Lexer(SourceText& source);

  const Token& peek() const { return token_; }
  bool at(std::string_view text) const { return token_.text == text; }
  bool at(TokenKind kind) const { return token_.kind == kind; }
  Token next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(TokenKind kind, std::string_view what);
  // A name that is being declared.
  Token expect_name(std::string_view what);
  void check_name(const Token& name) const;
  // Takes the next token, a suffix, and gives `word` with it: PTX allows blanks and comments before a dot.
  std::string_view join_suffix(std::string_view word);
  // Refuses the next token if it is a directive with a capital letter.
  void check_case() const;

  [[noreturn]] void refuse(Position at, std::string_view message) const { source_.refuse(at, message); }
  // "expected `what`, not" the next token.
  [[noreturn]] void unexpected(std::string_view what) const;

  // Bounds the recursion of a parser while it lives.
  class Nesting {
   public:
    explicit Nesting(Lexer& lexer);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

 private:
  char char_at(std::size_t offset) const { return offset < source_.text.size() ? source_.text[offset] : '\0'; }
  Position here() const { return {line_, static_cast<std::uint32_t>(offset_ - line_start_ + 1)}; }
  void advance_to(std::size_t end);
  void skip_blanks();
  void skip_line_marker();
  std::size_t end_of_name(std::size_t from) const;
  std::size_t end_of_suffix(std::size_t dot) const;
  std::size_t end_of_word() const;
  std::size_t end_of_number() const;
  std::size_t end_of_string() const;
  void scan();

  SourceText& source_;
  std::size_t offset_ = 0;
  std::size_t line_start_ = 0;
  std::uint32_t line_ = 1;
  std::size_t tokens_ = 0;
  int depth_ = 0;
  Token token_;
};

}  // namespace gpusim::isa::ptx
