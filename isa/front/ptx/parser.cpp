// Parses a module's directives and the statements of its functions.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "isa/front/ptx/declarations.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::ptx {
namespace {

constexpr std::size_t kMostStatements = 4'000'000;

const std::vector<std::string> kModuleDirectives{
    ".version", ".target", ".address_size", ".entry",  ".func", ".visible", ".extern", ".weak",
    ".common",  ".global", ".const",        ".shared", ".file", ".section", ".pragma", ".alias"};
const std::vector<std::string> kTuningDirectives{".maxnreg",      ".maxntid",  ".reqntid",
                                                 ".minnctapersm", ".noreturn", ".pragma"};
const std::vector<std::string> kBodyDirectives{".reg",    ".param", ".local", ".shared",
                                               ".global", ".const", ".loc",   ".pragma"};

// Compilers write bytes that are not printable, such as those of Chinese file names, in octal.
std::string unquoted(std::string_view literal) {
  std::string text;
  for (std::size_t i = 1; i + 1 < literal.size(); ++i) {
    const std::string_view digits = literal.substr(i + 1, 3);
    if (literal[i] == '\\' && digits.size() == 3 && digits.find_first_not_of("01234567") == std::string_view::npos) {
      text += static_cast<char>((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + (digits[2] - '0'));
      i += 3;
    } else {
      if (literal[i] == '\\' && (digits.starts_with('\\') || digits.starts_with('"'))) ++i;
      text += literal[i];
    }
  }
  return text;
}

class Parser {
 public:
  explicit Parser(const SourceText& source) : lexer_(source) {}

  Module run() {
    if (!lexer_.at(".version")) lexer_.unexpected("PTX, which starts with a line such as '.version 8.0'");
    while (!lexer_.at(TokenKind::End)) parse_module_directive();
    return std::move(module_);
  }

 private:
  [[noreturn]] void refuse_directive(const std::vector<std::string>& known) const {
    const Token& token = lexer_.peek();
    if (token.kind != TokenKind::Directive) lexer_.unexpected("a directive such as " + known[3]);
    lexer_.refuse(token.position, fmt::format("'{}' has no meaning here; {}", token.text, suggest(token.text, known)));
  }

  std::uint32_t count(std::string_view what) { return parse_count(lexer_, INT32_MAX, what); }

  void parse_module_directive() {
    if (lexer_.accept(".version")) {
      lexer_.expect(TokenKind::Number, "a version such as 8.0");
    } else if (lexer_.accept(".target")) {
      do {
        lexer_.expect(TokenKind::Word, "a target such as sm_80");
      } while (lexer_.accept(","));
    } else if (lexer_.accept(".address_size")) {
      if (!lexer_.accept("64")) lexer_.unexpected("64, the only address size that gpusim runs (compile with -m64)");
    } else if (lexer_.at(".file")) {
      parse_file();
    } else if (lexer_.accept(".section")) {
      lexer_.next();
      skip_group(lexer_, "{", "}");
    } else if (lexer_.at(".pragma")) {
      parse_pragma(defaults_, false);
    } else if (lexer_.accept(".alias")) {
      const Token alias = lexer_.expect(TokenKind::Word, "a function");
      lexer_.expect(",");
      module_.aliases[alias.text] = lexer_.expect(TokenKind::Word, "a function");
      lexer_.expect(";");
    } else if (lexer_.at("@")) {
      lexer_.skip_line();  // @@DWARF
    } else if (!lexer_.accept(";")) {
      parse_symbol();
    }
  }

  void parse_symbol() {
    const bool is_extern = lexer_.accept(".extern");
    const bool is_weak = lexer_.accept(".weak") || lexer_.accept(".common");
    const bool is_visible = lexer_.accept(".visible") || is_extern || is_weak;
    if (lexer_.at(".entry") || lexer_.at(".func")) return parse_routine(is_visible, is_weak);
    if (!at_declaration(lexer_) || lexer_.at(".reg") || lexer_.at(".param")) refuse_directive(kModuleDirectives);
    Declaration storage = parse_storage(lexer_);
    storage.is_extern = is_extern;
    storage.is_local = !is_visible;
    storage.is_weak = is_weak;
    do {
      module_.variables.push_back(parse_declarator(lexer_, storage));
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void parse_file() {
    lexer_.next();
    std::string& path = module_.files[count("a file's number")];
    path = unquoted(lexer_.expect(TokenKind::String, "a file name in quotes").text);
    if (lexer_.at(TokenKind::String)) {
      const std::string name = unquoted(lexer_.next().text);
      path = name.starts_with('/') ? name : path + '/' + name;
    }
    while (lexer_.accept(",")) lexer_.expect(TokenKind::Number, "a time stamp or a size");
  }

  void parse_pragma(Routine& routine, bool in_body) {
    lexer_.next();
    do {
      const std::string pragma = unquoted(lexer_.expect(TokenKind::String, "a pragma in quotes").text);
      if (pragma == "enable_smem_spilling") routine.directives.spill_to_shared = true;
      if (pragma == "nounroll" && in_body) routine.statements.push_back({.kind = Statement::Kind::NoUnroll});
      if (pragma == "nounroll" && !in_body) routine.no_unroll = true;
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void parse_routine(bool is_visible, bool is_weak) {
    Routine routine = defaults_;
    routine.is_weak = is_weak;
    routine.is_kernel = lexer_.next().text == ".entry";
    routine.is_local = !is_visible && !routine.is_kernel;
    if (lexer_.accept(".attribute")) skip_group(lexer_, "(", ")");
    if (!routine.is_kernel) routine.results = parse_parameters(routine);
    const Token name = lexer_.expect(TokenKind::Word, "a function's name");
    routine.name = name.text;
    routine.position = name.position;
    routine.parameters = parse_parameters(routine);
    origin_.reset();
    for (std::set<std::string_view> seen; !lexer_.at("{") && !lexer_.at(";"); parse_tuning_directive(routine)) {
      const Token& directive = lexer_.peek();
      if (!lexer_.at(".pragma") && !seen.insert(directive.text).second)
        lexer_.refuse(directive.position, fmt::format("'{}' is given twice", directive.text));
    }
    routine.has_body = lexer_.next().text == "{";
    if (routine.has_body) parse_scope(routine, 0);
    module_.routines.push_back(std::move(routine));
  }

  std::vector<std::string_view> parse_parameters(Routine& routine) {
    std::vector<std::string_view> names;
    if (!lexer_.accept("(") || lexer_.accept(")")) return names;
    do {
      if (!lexer_.at(".param") && (routine.is_kernel || !lexer_.at(".reg")))
        lexer_.unexpected("a parameter such as .param .u64 name");
      names.push_back(declare(routine.scopes[0], parse_declarator(lexer_, parse_storage(lexer_))));
    } while (lexer_.accept(","));
    lexer_.expect(")");
    return names;
  }

  std::string_view declare(Scope& scope, Declaration declaration) {
    const std::string_view name = declaration.name;
    const Position position = declaration.position;
    if (!(declaration.range ? scope.ranges : scope.names).emplace(name, std::move(declaration)).second) {
      lexer_.refuse(position, fmt::format("'{}' is declared twice in this scope", name));
    }
    return name;
  }

  Dim3 parse_dimensions() {
    const Token first = lexer_.peek();
    Dim3 size{count("a size")};
    if (lexer_.accept(",")) {
      if (const auto doubt = find_grouped_thousands(fmt::format("{},{}", first.text, lexer_.peek().text)))
        lexer_.refuse(first.position, *doubt);
      size.y = count("a size");
    }
    if (lexer_.accept(",")) size.z = count("a size");
    if (size.count() == 0 || WideInt{size.x} * size.y * size.z > INT32_MAX)
      lexer_.refuse(first.position, "no GPU launches this size");
    return size;
  }

  void parse_tuning_directive(Routine& routine) {
    Directives& directives = routine.directives;
    const Token token = lexer_.peek();
    if (lexer_.accept(".maxnreg")) {
      directives.max_regs = count("a number of registers");
    } else if (lexer_.accept(".maxntid")) {
      directives.max_threads = parse_dimensions().count();
    } else if (lexer_.accept(".reqntid")) {
      directives.required_block = parse_dimensions();
    } else if (lexer_.accept(".minnctapersm") || lexer_.accept(".maxnctapersm")) {
      directives.min_blocks = count("a number of blocks");
    } else if (lexer_.accept(".reqnctapercluster")) {
      if (parse_dimensions().count() > 1) routine.refused_directives.push_back(token);
    } else if (lexer_.accept(".maxclusterrank") || lexer_.accept(".abi_preserve") ||
               lexer_.accept(".abi_preserve_control")) {
      count("a count");
    } else if (lexer_.accept(".blocksareclusters")) {
      routine.refused_directives.push_back(token);
    } else if (lexer_.at(".pragma")) {
      parse_pragma(routine, false);
    } else if (!lexer_.accept(".noreturn") && !lexer_.accept(".explicitcluster")) {
      if (token.kind != TokenKind::Directive) lexer_.unexpected("'{' or ';'");
      refuse_directive(kTuningDirectives);
    }
  }

  void parse_scope(Routine& routine, std::uint32_t scope) {
    const Lexer::Nesting nesting(lexer_);
    while (!lexer_.accept("}")) {
      if (!lexer_.at(".loc") && ++statements_ > kMostStatements)
        lexer_.refuse(lexer_.peek().position,
                      fmt::format("the file is over the limit of {} statements", kMostStatements));
      if (lexer_.accept("{")) {
        routine.scopes.push_back({.parent = scope});
        parse_scope(routine, routine.scopes.size() - 1);
      } else if (lexer_.at(TokenKind::Directive)) {
        parse_body_directive(routine, scope);
      } else if (!lexer_.accept(";")) {
        parse_statement(routine, scope);
      }
    }
  }

  void parse_body_directive(Routine& routine, std::uint32_t scope) {
    if (lexer_.accept(".loc")) return parse_location();
    if (lexer_.at(".file")) return parse_file();
    if (lexer_.at(".pragma")) return parse_pragma(routine, true);
    if (!at_declaration(lexer_)) refuse_directive(kBodyDirectives);
    const Declaration storage = parse_storage(lexer_);
    do {
      const std::string_view name = declare(routine.scopes[scope], parse_declarator(lexer_, storage));
      if (storage.space == Space::Param) {
        routine.statements.push_back({.kind = Statement::Kind::Declaration,
                                      .text = name,
                                      .position = lexer_.peek().position,
                                      .scope = scope,
                                      .origin = origin_});
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  Origin parse_place() {
    Origin place;
    place.file = count("a file's number");
    place.line = count("a line");
    if (lexer_.at(TokenKind::Number)) place.column = count("a column");
    return place;
  }

  std::uint32_t add_origin(const Origin& origin) {
    module_.origins.push_back(origin);
    return latest_[{origin.file, origin.line, origin.column}] = module_.origins.size() - 1;
  }

  void parse_location() {
    Origin origin = parse_place();
    while (lexer_.accept(",")) {
      if (lexer_.accept("inlined_at")) {
        const Origin caller = parse_place();
        const auto known = latest_.find({caller.file, caller.line, caller.column});
        origin.inlined_at = known != latest_.end() ? known->second : add_origin(caller);
      } else {
        lexer_.expect("function_name");
        lexer_.next();
        if (lexer_.accept("+")) count("an offset");
      }
    }
    const std::uint32_t index = add_origin(origin);
    if (origin.line != 0) origin_ = index;
  }

  void parse_statement(Routine& routine, std::uint32_t scope) {
    Statement statement{.scope = scope, .origin = origin_};
    if (lexer_.accept("@")) {
      Term guard{.inverted = lexer_.accept("!"), .position = lexer_.peek().position};
      guard.name = lexer_.expect(TokenKind::Word, "a predicate").text;
      statement.guard = guard;
    }
    const Token word = lexer_.expect(TokenKind::Word, "an instruction or '}'");
    statement.text = word.text;
    statement.position = word.position;
    if (!statement.guard && lexer_.accept(":")) return parse_label(routine, std::move(statement));
    // Suffixes may stand apart from their opcode.
    while (lexer_.at(TokenKind::Directive)) statement.text = lexer_.written_between(word, lexer_.next());
    if (!lexer_.at(";")) statement.operands = parse_terms();
    if (!lexer_.accept(";")) lexer_.unexpected("',' or ';'");
    routine.statements.push_back(std::move(statement));
  }

  std::vector<Term> parse_terms() {
    std::vector<Term> terms;
    do {
      terms.push_back(parse_term(lexer_));
    } while (lexer_.accept(","));
    return terms;
  }

  void parse_label(Routine& routine, Statement label) {
    Scope& scope = routine.scopes[label.scope];
    if (lexer_.accept(".branchtargets")) {
      scope.branch_targets[label.text] = parse_terms();
    } else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      // A call's own operands say all that these would.
      while (!lexer_.at(";") && !lexer_.at(TokenKind::End)) lexer_.next();
    } else if (scope.labels.emplace(label.text, routine.statements.size()).second) {
      label.kind = Statement::Kind::Label;
      routine.statements.push_back(std::move(label));
    } else {
      lexer_.refuse(label.position, fmt::format("the label '{}' stands twice in this scope", label.text));
    }
  }

  Lexer lexer_;
  Module module_;
  std::size_t statements_ = 0;
  Routine defaults_;  // takes the pragmas that stand outside any function
  std::optional<std::uint32_t> origin_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::uint32_t> latest_;
};

}  // namespace

Module parse_module(const SourceText& source) { return Parser(source).run(); }

}  // namespace gpusim::isa::ptx
