#include "isa/front/amdgcn/statement.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <map>

#include "isa/ir/address_space.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::amdgcn {
namespace {

// Commas and blanks part words, but not within brackets.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (const char letter : text) {
    depth += static_cast<int>(letter == '[' || letter == '(') - static_cast<int>(letter == ']' || letter == ')');
    const bool is_blank = letter == ' ' || letter == '\t';
    if (depth == 0 && (is_blank || letter == ',')) {
      words.emplace_back();
    } else if (!is_blank) {
      words.back() += letter;
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word == "&" || word == "|"; });
  return words;
}

bool unwrap(std::string_view& word, std::string_view opening, std::string_view closing) {
  if (word.size() <= opening.size() + closing.size() || !word.starts_with(opening) || !word.ends_with(closing))
    return false;
  word = word.substr(opening.size(), word.size() - opening.size() - closing.size());
  return true;
}

std::optional<Term> named_register(std::string_view word) {
  constexpr std::uint32_t kFlatScratch = 102;
  static const std::map<std::string_view, std::uint32_t> kPairs{
      {"vcc", kVcc}, {"exec", kExec}, {"flat_scratch", kFlatScratch}};
  if (word == "m0") return Term{TermKind::Register, Bank::Scalar, kM0};
  if (word == "src_scc") return Term{TermKind::Register, Bank::Scalar, kScc};
  const bool is_high = unwrap(word, "", "_hi"), is_half = is_high || unwrap(word, "", "_lo");
  const auto found = kPairs.find(word);
  if (found == kPairs.end()) return std::nullopt;
  return Term{TermKind::Register, Bank::Scalar, found->second + (is_high ? 1 : 0), is_half ? 1U : 2U};
}

std::optional<Term> numbered_register(std::string_view word) {
  const std::size_t bank = std::string_view("vas").find(word[0]);
  if (bank == std::string_view::npos) return std::nullopt;
  word.remove_prefix(word.starts_with("acc") ? 3 : 1);
  const bool is_high = unwrap(word, "", ".h");
  if (!is_high) unwrap(word, "", ".l");
  unwrap(word, "[", "]");
  if (word.empty() || !boost::all(word, boost::is_digit() || boost::is_any_of(":"))) return std::nullopt;
  const std::vector<std::string> ends = split(word, ':');
  const WideInt first = parse_integer(ends.front()).value_or(-1), last = parse_integer(ends.back()).value_or(-1);
  if (first < 0 || last < first || last >= (static_cast<Bank>(bank) == Bank::Scalar ? kVcc : kVectorRegisters))
    throw Unknown(std::string(kThisForm));
  return Term{.kind = TermKind::Register,
              .bank = static_cast<Bank>(bank),
              .index = static_cast<std::uint32_t>(first),
              .count = static_cast<std::uint32_t>(last - first + 1),
              .is_high = is_high};
}

Term plain_term(std::string_view word) {
  if (const std::optional<Term> found = named_register(word)) return *found;
  if (const std::optional<Term> found = numbered_register(word)) return *found;
  if (word == "null") return {TermKind::Null};
  if (word == "off") return {TermKind::Off};
  if (word == "src_shared_base") return {.bits = window_base(Space::Shared)};
  if (word == "src_private_base") return {.bits = window_base(Space::Local)};
  if (word.size() > 1 && word[0] == '-' ? is_digit(word[1]) : is_digit(word[0])) {
    const bool is_real = word.find('.') != std::string_view::npos;
    if (const auto real = parse_real(word); real && is_real) return {.kind = TermKind::Real, .real = *real};
    if (const auto integer = parse_integer(word)) return {.bits = static_cast<std::uint64_t>(*integer)};
  }
  return {.kind = TermKind::Expression, .text = std::string(word)};
}

Term term_of(std::string_view word) {
  const bool extends_sign = unwrap(word, "sext(", ")");
  const bool negate = unwrap(word, "neg(", ")") || (word.size() > 1 && !is_digit(word[1]) && unwrap(word, "-", ""));
  const bool absolute = unwrap(word, "|", "|") || unwrap(word, "abs(", ")");
  unwrap(word, "lit(", ")");
  Term term = plain_term(word);
  std::tie(term.negate, term.absolute, term.extends_sign) = std::tuple(negate, absolute, extends_sign);
  return term;
}

std::optional<Modifier> modifier_of(std::string_view word) {
  constexpr auto kFlags =
      std::to_array<std::string_view>({"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "offen", "idxen", "lds", "gds",
                                       "tfe", "clamp", "row_mirror", "row_half_mirror"});
  constexpr auto kOfTerms = std::to_array<std::string_view>({"", "neg", "abs", "sext", "lit"});
  if (std::ranges::count(kFlags, word) != 0) return Modifier{std::string(word)};
  const std::string name(word.begin(), std::ranges::find_if_not(word, is_word_character));
  word.remove_prefix(name.size());
  if (std::ranges::count(kOfTerms, name) != 0 || (!unwrap(word, ":", "") && !unwrap(word, "(", ")")))
    return std::nullopt;
  unwrap(word, "[", "]");
  return Modifier{name, std::string(word)};
}

Statement parse_statement(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  if (words.empty()) throw Unknown(std::string(kThisForm));
  Statement statement{lower_case(words[0])};
  for (const std::string_view encoding : {"_dpp", "_sdwa", "_e32", "_e64"}) {
    if (statement.mnemonic.ends_with(encoding)) statement.mnemonic.resize(statement.mnemonic.size() - encoding.size());
  }
  for (const std::string& word : std::span(words).subspan(1)) {
    if (std::optional<Modifier> modifier = modifier_of(word)) {
      statement.modifiers.push_back(std::move(*modifier));
    } else {
      statement.terms.push_back(term_of(word));
    }
  }
  return statement;
}

}  // namespace

std::vector<Statement> parse_statements(std::string_view text) {
  const std::size_t second = text.find("::");
  if (second == std::string_view::npos) return {parse_statement(text)};
  return {parse_statement(text.substr(0, second)), parse_statement(text.substr(second + 2))};
}

std::uint32_t encoded_bytes(std::string_view text) {
  constexpr std::uint32_t kWord = 4;
  const std::string_view mnemonic = text.substr(0, text.find(' '));
  const auto is_any = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return boost::contains(mnemonic, part); });
  };
  const bool has_literal = text.find_first_of("@(") != std::string_view::npos || boost::contains(text, " 0x");
  if (mnemonic.starts_with("s_")) {
    if (is_any({"_load", "_store", "_dcache", "time", "_imm32"})) return 2 * kWord;
    const bool has_room =
        is_any({"k_", "waitcnt", "reg_", "s_delay", "s_clause", "s_sendmsg", "s_set_", "s_round", "s_nop"});
    return has_literal && !has_room ? 2 * kWord : kWord;
  }
  if (!mnemonic.starts_with("v_") || is_any({"_sdwa"})) return 2 * kWord;
  const bool is_short = is_any({"_e32", "v_fmaak", "v_fmamk", "v_madak", "v_madmk", "v_readfirstlane", "v_swap",
                                "v_nop", "v_accvgpr_mov", "v_permlane64"}) ||
                        (is_any({"_dpp"}) && !is_any({"_e64"}));
  return (is_short ? kWord : 2 * kWord) +
         (boost::contains(text, " 0x") || boost::contains(text, "@") || is_any({"_dpp"}) ? kWord : 0);
}

}  // namespace gpusim::isa::amdgcn
