#include "isa/front/text/expander.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "isa/front/text/expression.hpp"
#include "isa/support/files.hpp"

namespace gpusim::isa::text {
namespace {

constexpr int kDeepestExpansion = 100;

constexpr std::string_view kDmaLibrary =
#include "dma.inc"
    ;
constexpr std::string_view kHopperLibrary =
#include "hopper.inc"
    ;

// Built in, so that they are found from any folder.
struct Library {
  std::string_view name, text;
};
constexpr auto kLibraries = std::to_array<Library>({{"dma.isa", kDmaLibrary}, {"hopper.isa", kHopperLibrary}});

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

struct Macro {
  std::vector<std::string_view> parameters;
  TokenSpan body;
};

// Constants, repeat counters and macro arguments: names that stand for tokens.
struct Scope {
  const Scope* outer = nullptr;
  std::uint32_t expansion = 0;
  std::map<std::string_view, Tokens> names;

  const Tokens* find(std::string_view name) const {
    const auto found = names.find(name);
    if (found != names.end()) return &found->second;
    return outer == nullptr ? nullptr : outer->find(name);
  }
};

Token number_token(Token name, Number number) {
  name.kind = TokenKind::Number;
  name.number = number;
  return name;
}

bool is_constant(const Tokens& tokens) { return std::ranges::count(tokens, TokenKind::Word, &Token::kind) == 0; }

// A macro's argument may name another macro.
std::string_view macro_name(const Token& word, const Scope& scope) {
  const Tokens* replacement = scope.find(word.text);
  return replacement != nullptr && replacement->size() == 1 ? replacement->front().text : word.text;
}

// The tokens between a pair of braces.
TokenSpan take_body(Cursor& cursor) {
  const Token& open = cursor.peek();
  cursor.expect("{");
  const std::size_t start = cursor.mark();
  for (int depth = 0; depth > 0 || !cursor.peek().is("}");) {
    if (cursor.at_end()) fail(open, "this '{' is never closed");
    const Token& token = cursor.next();
    depth += token.is("{") ? 1 : token.is("}") ? -1 : 0;
  }
  const TokenSpan body = cursor.since(start);
  cursor.next();
  return body;
}

TokenSpan take_until(Cursor& cursor, std::string_view stop) {
  const std::size_t start = cursor.mark();
  while (!cursor.at_line_end() && !cursor.peek().is(stop)) cursor.next();
  return cursor.since(start);
}

class Expander {
 public:
  Expander(const ParseOptions& options, Expansion& expansion) : options_(options), expansion_(expansion) {}

  void expand_main_file(SourceFile source) {
    std::error_code ignored;
    included_.insert(std::filesystem::canonical(source.name, ignored));
    expand_file(std::move(source), 0);
  }

 private:
  void expand_file(SourceFile source, int depth) {
    expansion_.sources.push_back(std::move(source));
    const Tokens& tokens = files_.emplace_back(tokenize(expansion_.sources.back()));
    if (depth == 0) expansion_.tokens.reserve(tokens.size());
    expand_lines(tokens, globals_, depth);
  }

  void expand_lines(TokenSpan tokens, Scope& scope, int depth) {
    Cursor cursor(tokens);
    if (depth > kDeepestExpansion)
      fail(cursor.peek(), fmt::format("blocks, macros and includes nest at most {} deep", kDeepestExpansion));
    for (cursor.skip_blank_lines(); !cursor.at_end(); cursor.skip_blank_lines()) {
      count_tokens(cursor.peek(), 1);
      if (!expand_directive(cursor, scope, depth)) copy_line(cursor, scope);
    }
  }

  bool at_macro_use(const Cursor& cursor, const Scope& scope) const {
    const Token& first = cursor.peek();
    return first.kind == TokenKind::Word && cursor.peek(1).is("(") && macros_.contains(macro_name(first, scope));
  }

  bool expand_directive(Cursor& cursor, Scope& scope, int depth) {
    const Token& first = cursor.peek();
    const bool names_something = cursor.peek(1).kind == TokenKind::Word;
    if (at_macro_use(cursor, scope)) {
      use_macro(cursor, scope, depth);
    } else if (first.is("const") && names_something) {
      define_constant(cursor, scope);
    } else if (cursor.at_keyword("repeat")) {
      repeat(cursor, scope, depth);
    } else if (cursor.at_keyword("require")) {
      require(cursor, scope);
    } else if (first.is("macro") && names_something) {
      define_macro(cursor);
    } else if (first.is("include") && cursor.peek(1).kind == TokenKind::String) {
      include(cursor, depth);
    } else {
      return cursor.at_keyword("if") && expand_constant_if(cursor, scope, depth);
    }
    return true;
  }

  // Stops after a '{' that a repeat or a macro use follows on the same line, so that those are expanded too.
  void copy_line(Cursor& cursor, const Scope& scope) {
    const std::size_t start = cursor.mark();
    while (!cursor.at_end()) {
      const Token& token = cursor.next();
      if (token.kind == TokenKind::EndOfLine) break;
      const bool opens_block = token.is("{") && !cursor.peek(1).is("}");
      if (opens_block && (cursor.at_keyword("repeat") || at_macro_use(cursor, scope))) break;
    }
    Tokens& out = expansion_.tokens;
    substitute(cursor.since(start), scope, out);
    if (out.back().kind != TokenKind::EndOfLine) {
      out.push_back(out.back());
      out.back().kind = TokenKind::EndOfLine;
    }
  }

  void substitute(TokenSpan tokens, const Scope& scope, Tokens& out) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      Token token = tokens[i];
      const Tokens* replacement = token.kind == TokenKind::Word ? scope.find(token.text) : nullptr;
      const bool is_key = i > 0 && i + 1 < tokens.size() && tokens[i + 1].is("=") && replacement != nullptr &&
                          replacement->front().kind == TokenKind::Number;
      if (replacement == nullptr || is_key) {
        if (token.kind == TokenKind::Word && token.text.starts_with('_')) token.expansion = scope.expansion;
        out.push_back(token);
      } else if (replacement->front().kind == TokenKind::Number) {
        out.push_back(number_token(token, replacement->front().number));
      } else {
        out.insert(out.end(), replacement->begin(), replacement->end());
      }
      count_tokens(token, replacement == nullptr ? 1 : replacement->size());
    }
  }

  Tokens substituted(TokenSpan tokens, const Scope& scope, const Token& after) {
    Tokens out;
    substitute(tokens, scope, out);
    out.push_back(after);
    out.back().kind = TokenKind::EndOfLine;
    return out;
  }

  void count_tokens(const Token& at, std::size_t tokens) {
    tokens_expanded_ += tokens;
    if (tokens_expanded_ > kMostTokens)
      fail(at, fmt::format("the program expands to over the limit of {} tokens", kMostTokens));
  }

  static Number evaluate(const Tokens& tokens) {
    Cursor cursor(tokens);
    const Number number = parse_expression(cursor);
    cursor.end_line();
    return number;
  }

  void define_constant(Cursor& cursor, Scope& scope) {
    cursor.next();
    const Token& name = cursor.next();
    if (scope.names.contains(name.text)) fail(name, fmt::format("'{}' is already defined", name.text));
    cursor.expect("=");
    const TokenSpan written = take_until(cursor, "{");
    Number number = evaluate(substituted(written, scope, cursor.peek()));
    if (&scope == &globals_) {
      const std::string& key = expansion_.constants.emplace_back(name.text);
      if (const auto given = options_.constants.find(key); given != options_.constants.end()) {
        expansion_.sources.push_back({"-D " + key, given->second});
        number = evaluate(substituted(tokenize(expansion_.sources.back()), scope, name));
      }
    }
    scope.names[name.text] = {number_token(name, number)};
  }

  void repeat(Cursor& cursor, const Scope& scope, int depth) {
    const Token& keyword = cursor.next();
    const Token* counter = cursor.peek(1).is("in") ? &cursor.expect(TokenKind::Word, "a name") : nullptr;
    if (counter != nullptr) cursor.next();
    const TokenSpan written = take_until(cursor, "{");
    const Tokens range = substituted(written, scope, cursor.peek());
    Cursor bounds(range);
    constexpr std::int64_t kLimit = std::numeric_limits<std::int32_t>::max();
    std::int64_t first = 0;
    if (counter != nullptr) {
      first = parse_whole(bounds, "the start of a range", -kLimit, kLimit);
      bounds.expect("..");
    }
    const std::int64_t last = parse_whole(bounds, "the end of a range", -kLimit, kLimit);
    const std::int64_t step = bounds.accept("step") ? parse_count(bounds, "a step", 1) : 1;
    bounds.end_line();
    const TokenSpan body = take_body(cursor);
    for (std::int64_t index = first; index < last; index += step) {
      count_tokens(keyword, 1);
      Scope inner{&scope, scope.expansion};
      if (counter != nullptr) inner.names[counter->text] = {number_token(*counter, {Number::Kind::Integer, index})};
      expand_lines(body, inner, depth + 1);
    }
  }

  // False, with nothing consumed, if the condition is only known at run time.
  bool expand_constant_if(Cursor& cursor, Scope& scope, int depth) {
    const std::size_t start = cursor.mark();
    cursor.next();
    const TokenSpan written = take_until(cursor, "{");
    const Tokens condition = substituted(written, scope, cursor.peek());
    if (!is_constant(condition)) {
      cursor.rewind(start);
      return false;
    }
    const bool holds = evaluate(condition).as_real() != 0;
    const TokenSpan body = take_body(cursor);
    if (holds) expand_lines(body, scope, depth + 1);
    while (cursor.accept_keyword("else")) {
      if (!holds && cursor.peek().is("if")) return true;
      take_until(cursor, "{");
      const TokenSpan alternative = take_body(cursor);
      if (!holds) expand_lines(alternative, scope, depth + 1);
    }
    return true;
  }

  // A condition on a value that is only known at run time cannot be checked, and passes.
  void require(Cursor& cursor, const Scope& scope) {
    const Token& keyword = cursor.next();
    const TokenSpan written = take_until(cursor, ",");
    const Tokens condition = substituted(written, scope, cursor.peek());
    cursor.expect(",");
    const std::string message = unquote(cursor.expect(TokenKind::String, "a message in quotes"));
    if (!is_constant(condition) || evaluate(condition).as_real() != 0) return;
    // The error points at the macro use in the user's file, not into the library.
    const auto use =
        std::find_if(uses_.rbegin(), uses_.rend(), [&](const Token* name) { return name->source != keyword.source; });
    fail(use == uses_.rend() ? keyword : **use, message);
  }

  void define_macro(Cursor& cursor) {
    cursor.next();
    const Token& name = cursor.next();
    Macro macro;
    std::set<std::string_view> seen;
    cursor.expect("(");
    while (!cursor.accept(")")) {
      if (!macro.parameters.empty()) cursor.expect(",");
      const Token& parameter = cursor.expect(TokenKind::Word, "a parameter's name");
      if (!seen.insert(parameter.text).second)
        fail(parameter, fmt::format("there are two parameters named '{}'", parameter.text));
      macro.parameters.push_back(parameter.text);
    }
    macro.body = take_body(cursor);
    if (!macros_.emplace(name.text, macro).second) fail(name, fmt::format("macro '{}' is already defined", name.text));
  }

  // A constant argument is evaluated first, so that operators in the macro cannot change its precedence.
  Tokens take_argument(Cursor& cursor, const Scope& scope) {
    const std::size_t start = cursor.mark();
    for (int depth = 0; !cursor.at_end() && (depth > 0 || !(cursor.peek().is(",") || cursor.peek().is(")")));) {
      const Token& token = cursor.next();
      depth += token.is("(") || token.is("{") ? 1 : token.is(")") || token.is("}") ? -1 : 0;
    }
    if (cursor.mark() == start) cursor.unexpected("an argument");
    Tokens argument = substituted(cursor.since(start), scope, cursor.peek());
    if (starts_expression(Cursor(argument))) return {number_token(argument.front(), evaluate(argument))};
    argument.pop_back();
    return argument;
  }

  void use_macro(Cursor& cursor, const Scope& scope, int depth) {
    const Token& name = cursor.next();
    const Macro& macro = macros_.at(macro_name(name, scope));
    std::vector<Tokens> arguments;
    cursor.expect("(");
    while (!cursor.accept(")")) {
      if (!arguments.empty()) cursor.expect(",");
      arguments.push_back(take_argument(cursor, scope));
    }
    if (arguments.size() != macro.parameters.size()) {
      fail(name,
           fmt::format("macro '{}' takes {} arguments, not {}", name.text, macro.parameters.size(), arguments.size()));
    }
    Scope inner{&globals_, ++expansions_};
    for (std::size_t i = 0; i < arguments.size(); ++i) inner.names[macro.parameters[i]] = std::move(arguments[i]);
    uses_.push_back(&name);
    expand_lines(macro.body, inner, depth + 1);
    uses_.pop_back();
  }

  void include(Cursor& cursor, int depth) {
    cursor.next();
    const Token& name = cursor.next();
    std::vector<std::filesystem::path> folders = options_.include_folders;
    folders.insert(folders.begin(), std::filesystem::path(name.source->name).parent_path());
    for (const std::filesystem::path& folder : folders) {
      std::error_code ignored;
      const std::filesystem::path path = path_in(folder, name);
      if (!std::filesystem::is_regular_file(path, ignored)) continue;
      if (included_.insert(std::filesystem::canonical(path)).second)
        expand_file({path.string(), read_text_file(path)}, depth + 1);
      return;
    }
    for (const Library& library : kLibraries) {
      if (!same_letters(unquote(name), library.name)) continue;
      if (included_.insert(library.name).second)
        expand_file({std::string(library.name), std::string(library.text)}, depth + 1);
      return;
    }
    fail(name, fmt::format("cannot find {} beside this file or in a folder given with -I{}", name.text,
                           suggest_file(folders.front() / unquote(name))));
  }

  const ParseOptions& options_;
  Expansion& expansion_;
  std::deque<Tokens> files_;
  Scope globals_;
  std::map<std::string_view, Macro> macros_;
  std::set<std::filesystem::path> included_;
  std::vector<const Token*> uses_;  // of the macros that are being expanded
  std::size_t tokens_expanded_ = 0;
  std::uint32_t expansions_ = 0;
};

}  // namespace

void expand(SourceFile source, const ParseOptions& options, Expansion& expansion) {
  Expander(options, expansion).expand_main_file(std::move(source));
}

}  // namespace gpusim::isa::text
