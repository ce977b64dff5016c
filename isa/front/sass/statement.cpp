#include "isa/front/sass/statement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "isa/support/words.hpp"

namespace gpusim::isa::sass {
namespace {

constexpr std::size_t kNowhere = std::string::npos;

// From bit 41 of the second word: 4 bits of stall, 1 that is clear to yield, two counters of 3 bits, and the wait mask.
ControlFields control_of(std::uint64_t high_word) {
  const auto field = [&](int first, int bits) {
    return static_cast<std::uint8_t>(high_word >> first & ((1U << bits) - 1));
  };
  const auto counter = [&](int first) {
    return field(first, 3) < kDependenceCounters ? std::optional(field(first, 3)) : std::nullopt;
  };
  return {field(41, 4), field(45, 1) == 0, counter(46), counter(49), field(52, kDependenceCounters)};
}

// Splits at commas and spaces outside brackets.
std::vector<std::string> words_of_line(std::string_view text) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    if (depth > 0 || (c != ',' && c != ' ' && c != '\t')) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool read_register(std::string_view name, Term& term) {
  struct File {
    std::string_view prefix, zero;
    TermKind kind;
    std::uint32_t count;
  };
  constexpr auto kFiles = std::to_array<File>({{"R", "RZ", TermKind::Register, 255},
                                               {"UR", "URZ", TermKind::Uniform, 63},
                                               {"P", "PT", TermKind::Predicate, 7},
                                               {"UP", "UPT", TermKind::UniformPredicate, 7},
                                               {"B", "-", TermKind::Barrier, 16}});
  for (const File& file : kFiles) {
    const std::optional<std::uint64_t> index =
        name.starts_with(file.prefix) ? parse_bits(name.substr(file.prefix.size())) : std::nullopt;
    if (name != file.zero && index.value_or(file.count) >= file.count) continue;
    term.kind = file.kind;
    term.index = index.value_or(kZeroRegister);
    return true;
  }
  return false;
}

void read_suffixes(std::string_view text, Term& term) {
  for (std::string& suffix : split(text, '.')) {
    term.reuse |= suffix == "reuse";
    if (!suffix.empty() && suffix != "reuse") term.suffixes.push_back(std::move(suffix));
  }
}

void read_address(std::string_view inside, Term& term) {
  for (const std::string& part : split(inside, '+')) {
    const std::size_t dot = std::min(part.find('.'), part.size());
    Term named;
    if (const std::optional<std::uint64_t> offset = parse_bits(part)) {
      term.bits += *offset;
    } else if (read_register(part.substr(0, dot), named) && named.kind <= TermKind::Uniform) {
      if (!named.is_zero()) (named.kind == TermKind::Register ? term.base : term.uniform) = named.index;
      if (named.kind == TermKind::Register) read_suffixes(part.substr(dot), term);
    } else {
      throw Unknown(fmt::format("the address [{}]", inside));
    }
  }
}

bool is_float_text(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text == "INF" || text == "QNAN" || text == "SNAN") return true;
  return !text.empty() && is_digit(text[0]) && text.find_first_not_of("0123456789.e+-") == kNowhere;
}

Term parse_term(std::string word, std::uint32_t immediate) {
  Term term;
  if (const std::optional<std::uint64_t> bits = parse_bits(word); bits || is_float_text(word))
    return {.kind = TermKind::Number, .bits = word.find('x') != kNowhere ? bits.value_or(0) : immediate};
  term.negate = word.starts_with('-');
  term.invert = word.starts_with('~') || word.starts_with('!');
  word.erase(0, term.negate || term.invert ? 1 : 0);
  term.absolute = std::erase(word, '|') != 0;
  const std::size_t open = word.rfind('['), close = word.rfind(']');
  if (open != kNowhere && close != kNowhere && open < close) {
    // A descriptor before an address only sets cache policies.
    const bool is_constant = word.starts_with("c[");
    const std::optional<std::uint64_t> bank = is_constant ? parse_bits(word.substr(2, word.find(']') - 2)) : 0;
    const bool is_descriptor = word.compare(0, open, "desc") == 0 || word.compare(0, open, "gdesc") == 0;
    if (!bank || (open != 0 && !is_constant && !is_descriptor && !word.starts_with("desc[")))
      throw Unknown("the operand " + word);
    term.kind = is_constant ? TermKind::Constant : is_descriptor ? TermKind::Descriptor : TermKind::Address;
    term.index = *bank;
    read_address(std::string_view(word).substr(open + 1, close - open - 1), term);
    // The offset has 16 bits, and nvdisasm prints those of a bank's upper half as negative.
    if (is_constant && !term.base && !term.uniform) term.bits = static_cast<std::uint16_t>(term.bits);
    read_suffixes(word.substr(close + 1), term);
  } else if (const std::size_t dot = std::min(word.find('.'), word.size()); read_register(word.substr(0, dot), term)) {
    read_suffixes(word.substr(dot), term);
  } else {
    term.text = std::move(word);
  }
  return term;
}

std::size_t past_parentheses(std::string_view text, std::size_t from) {
  int depth = 0;
  for (std::size_t at = from; at < text.size(); ++at) {
    depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
    if (text[at] == ')' && depth == 0) return at + 1;
  }
  return text.size();
}

// Gives the text with numbers for its symbols, and sets the text that people read.
std::string resolve_symbols_in(std::string_view text, const Layout& layout, Statement& statement) {
  std::string resolved;
  for (std::size_t at = 0; (at = std::min(text.find("`("), text.find("32@"))) != kNowhere;) {
    const std::size_t end = past_parentheses(text, at);
    const std::string_view written = text.substr(at, end - at);
    const std::string_view expression = written.substr(written.starts_with('`') ? 1 : 0);
    const std::uint64_t value = layout.evaluate(expression);
    statement.addresses.push_back(written.starts_with('`') ? value
                                                           : layout.evaluate(written.substr(written.find('@') + 3)));
    (resolved += text.substr(0, at)) += fmt::format("{:#x}", value);
    (statement.text += text.substr(0, at)) += written.starts_with("`(.L")
                                                  ? fmt::format("{:#x}", evaluate_offsets(layout.module(), expression))
                                                  : std::string(written);
    text.remove_prefix(end);
  }
  statement.text += text;
  return resolved += text;
}

}  // namespace

bool Term::has(std::string_view suffix) const { return std::ranges::count(suffixes, suffix) != 0; }

Statement parse_statement(const CodeLine& line, const Layout& layout) {
  constexpr std::string_view kTargets = "(*\"BRANCH_TARGETS ";
  Statement statement{.immediate = static_cast<std::uint32_t>(line.low_word >> 32),
                      .control = control_of(line.high_word)};
  if (const std::size_t at = line.text.find(kTargets); at != kNowhere) {
    const std::string_view labels = std::string_view(line.text).substr(at + kTargets.size());
    for (const std::string& label : split(labels.substr(0, labels.find('"')), ','))
      statement.addresses.push_back(layout.evaluate(label));
  }
  std::string text = resolve_symbols_in(boost::trim_copy(line.text.substr(0, line.text.find("(*"))), layout, statement);
  boost::replace_all(text, "] [", "][");
  std::vector<std::string> words = words_of_line(text);
  auto word = words.begin();
  if (word != words.end() && word->starts_with('@')) statement.guard = parse_term((word++)->substr(1), 0);
  if (word == words.end() || (statement.guard && !statement.guard->is_predicate())) throw Unknown("this line");
  statement.modifiers = split(*word, '.');
  statement.opcode = statement.modifiers.front();
  statement.modifiers.erase(statement.modifiers.begin());
  const bool has_floats = statement.opcode.starts_with('H');
  while (++word != words.end()) {
    Term term = parse_term(*word, statement.immediate);
    // The two halves of one immediate are printed as two numbers.
    const bool is_second_half = has_floats && term.kind == TermKind::Number && !statement.terms.empty() &&
                                statement.terms.back().kind == TermKind::Number;
    if (!is_second_half) statement.terms.push_back(std::move(term));
  }
  return statement;
}

}  // namespace gpusim::isa::sass
