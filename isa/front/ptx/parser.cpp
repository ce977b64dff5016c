#include "isa/front/ptx/parser.hpp"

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
const std::vector<std::string> kTargetOptions{"debug", "texmode_unified", "texmode_independent", "map_f64_to_f32"};
const std::vector<std::string> kTuningDirectives{".maxnreg",           ".maxntid",        ".reqntid",
                                                 ".minnctapersm",      ".noreturn",       ".pragma",
                                                 ".reqnctapercluster", ".maxclusterrank", ".explicitcluster"};
const std::vector<std::string> kBodyDirectives{".reg",    ".param", ".local", ".shared",
                                               ".global", ".const", ".loc",   ".pragma"};

// Compilers double a backslash, and write bytes that are not printable ASCII, as in Chinese file names, in octal.
std::string unquoted(std::string_view literal) {
  std::string text;
  for (std::size_t i = 1; i + 1 < literal.size(); ++i) {
    const std::string_view digits = literal.substr(i + 1, 3);
    if (literal[i] == '\\' && digits.size() == 3 && digits.find_first_not_of("01234567") == std::string_view::npos) {
      text += static_cast<char>((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + (digits[2] - '0'));
      i += 3;
    } else {
      if (literal[i] == '\\' && digits.starts_with('\\')) ++i;
      text += literal[i];
    }
  }
  return text;
}

class Parser {
 public:
  explicit Parser(SourceText& source) : lexer_(source) {}

  Module run() {
    if (!lexer_.at(".version")) lexer_.unexpected("PTX, which starts with a line such as '.version 8.0'");
    while (!lexer_.at(TokenKind::End)) parse_module_directive();
    return std::move(module_);
  }

 private:
  [[noreturn]] void refuse_directive(const std::vector<std::string>& known) const {
    const Token& token = lexer_.peek();
    if (token.text == "@")
      lexer_.refuse(token.position, "ptxas no longer reads @@DWARF lines; put the data in a .section");
    if (token.text == "{") lexer_.refuse(token.position, "this body belongs to no function; remove any ';' before it");
    if (token.kind != TokenKind::Directive) lexer_.unexpected("a directive such as " + known[3]);
    lexer_.check_case();
    lexer_.refuse(token.position, fmt::format("'{}' has no meaning here; {}", token.text, suggest(token.text, known)));
  }

  std::uint32_t count(std::string_view what) { return parse_count(lexer_, INT32_MAX, what); }

  void parse_module_directive() {
    if (lexer_.accept(".version")) {
      parse_version();
    } else if (lexer_.accept(".target")) {
      parse_target();
    } else if (lexer_.accept(".address_size")) {
      const Position at = lexer_.peek().position;
      if (count("an address size") != 64) lexer_.refuse(at, "gpusim runs only 64-bit addresses; compile with -m64");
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
    } else {
      parse_symbol();
    }
  }

  void parse_version() {
    const std::vector<std::string> parts = split(lexer_.peek().text, '.');
    const auto is_number = [](const std::string& part) { return !part.empty() && std::ranges::all_of(part, is_digit); };
    if (parts.size() != 2 || !std::ranges::all_of(parts, is_number)) lexer_.unexpected("a version such as 8.0");
    lexer_.next();
  }

  void parse_target() {
    const std::string_view gpu = lexer_.peek().text;
    if (!gpu.starts_with("sm_") && !gpu.starts_with("compute_")) lexer_.unexpected("a target such as sm_80");
    lexer_.next();
    while (lexer_.accept(",")) {
      const Token option = lexer_.expect(TokenKind::Word, "an option of the target");
      if (std::ranges::count(kTargetOptions, option.text) == 0 && !option.text.starts_with("sm_")) {
        lexer_.refuse(option.position, fmt::format("a target has no option '{}'; {}", option.text,
                                                   suggest(option.text, kTargetOptions)));
      }
    }
  }

  void refuse_stray_semicolon() const {
    if (lexer_.at(";"))
      lexer_.refuse(lexer_.peek().position, "this ';' ends no statement, which PTX does not allow; remove it");
  }

  bool at_linkage() const {
    return lexer_.at(".extern") || lexer_.at(".weak") || lexer_.at(".common") || lexer_.at(".visible");
  }

  void parse_symbol() {
    refuse_stray_semicolon();
    const std::string_view linkage = at_linkage() ? lexer_.next().text : "";
    if (at_linkage())
      lexer_.refuse(lexer_.peek().position, fmt::format("a symbol has one linkage; remove this or '{}'", linkage));
    const bool is_extern = linkage == ".extern";
    const bool is_weak = linkage == ".weak" || linkage == ".common";
    const bool is_visible = !linkage.empty();
    if (lexer_.at(".entry") || lexer_.at(".func")) return parse_routine(is_visible, is_weak);
    if (!at_declaration(lexer_)) refuse_directive(kModuleDirectives);
    const Position at = lexer_.peek().position;
    Declaration storage = parse_storage(lexer_);
    if (storage.space == Space::None || storage.space == Space::Param)
      lexer_.refuse(at, "registers and parameters are declared inside a function");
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
    if (lexer_.at(TokenKind::String))
      lexer_.refuse(lexer_.peek().position, "PTX takes the folder and the file's name as one string; join them with /");
    while (lexer_.accept(",")) parse_count(lexer_, UINT64_MAX, "a time stamp or a size");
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
    const Token name = lexer_.expect_name("a function's name");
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
      const Position at = lexer_.peek().position;
      const Declaration storage = parse_storage(lexer_, routine.is_kernel);
      if (storage.space != Space::Param && (routine.is_kernel || storage.space != Space::None))
        lexer_.refuse(at, "expected a parameter such as .param .u64 name");
      names.push_back(declare(routine.scopes[0], parse_declarator(lexer_, storage)));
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

  // ptxas would read 1,024 as 1 by octal 24, which nobody means.
  Dim3 parse_dimensions() {
    const Token first = lexer_.peek();
    Dim3 size{count("a size")};
    if (lexer_.accept(",")) {
      if (const auto doubt = find_grouped_thousands(fmt::format("{},{}", first.text, lexer_.peek().text), ""))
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
      directives.required_cluster = parse_dimensions();
    } else if (lexer_.accept(".maxclusterrank")) {
      directives.max_cluster_blocks = count("a number of blocks");
    } else if (lexer_.accept(".explicitcluster")) {
      directives.needs_cluster = true;
    } else if (lexer_.accept(".abi_preserve") || lexer_.accept(".abi_preserve_control")) {
      count("a count");
    } else if (lexer_.accept(".blocksareclusters")) {
      routine.refused_directives.push_back(token);
    } else if (lexer_.at(".pragma")) {
      parse_pragma(routine, false);
    } else if (!lexer_.accept(".noreturn")) {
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
      } else {
        refuse_stray_semicolon();
        parse_statement(routine, scope);
      }
    }
  }

  void parse_body_directive(Routine& routine, std::uint32_t scope) {
    if (lexer_.accept(".loc")) return parse_location();
    if (lexer_.at(".file")) lexer_.refuse(lexer_.peek().position, ".file stands outside any function; move it there");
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

  Origin parse_source_position() {
    Origin place;
    place.file = count("a file's number");
    place.line = count("a line");
    place.column = count("a column");
    return place;
  }

  std::uint32_t add_origin(const Origin& origin) {
    module_.origins.push_back(origin);
    return latest_origin_[{origin.file, origin.line, origin.column}] = module_.origins.size() - 1;
  }

  void parse_location() {
    Origin origin = parse_source_position();
    while (lexer_.accept(",")) {
      if (lexer_.accept("inlined_at")) {
        const Origin caller = parse_source_position();
        const auto known = latest_origin_.find({caller.file, caller.line, caller.column});
        origin.inlined_at = known != latest_origin_.end() ? known->second : add_origin(caller);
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
    lexer_.accept("\\");  // which ptxas passes over before an instruction
    if (lexer_.accept("@")) {
      Term guard{.inverted = lexer_.accept("!"), .position = lexer_.peek().position};
      guard.name = lexer_.expect(TokenKind::Word, "a predicate").text;
      statement.guard = guard;
    }
    const Token word = lexer_.expect(TokenKind::Word, "an instruction or '}'");
    statement.text = word.text;
    statement.position = word.position;
    if (!statement.guard && lexer_.accept(":")) {
      lexer_.check_name(word);
      return parse_label(routine, std::move(statement));
    }
    while (lexer_.at(TokenKind::Directive)) statement.text = lexer_.join_suffix(statement.text);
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
      lexer_.expect(";");
    } else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      // Skipped, since a call's own operands give its signature.
      while (!lexer_.at(";") && !lexer_.at(TokenKind::End)) skip_token(lexer_);
      lexer_.expect(";");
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
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::uint32_t>
      latest_origin_;  // the last origin at each file, line and column
};

}  // namespace

Module parse_module(SourceText& source) { return Parser(source).run(); }

}  // namespace gpusim::isa::ptx
