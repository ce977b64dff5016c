#include "isa/support/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "isa/support/words.hpp"

namespace gpusim {
namespace {

constexpr std::string_view kDigits = "0123456789";

// A number in lower case, with its sign and its unit taken off.
struct SplitNumber {
  std::string digits;
  bool negative = false;
  std::uint64_t unit = 1;
};

SplitNumber split_number(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, int>, 4> kUnits{
      {{"kib", 10}, {"mib", 20}, {"gib", 30}, {"tib", 40}}};
  SplitNumber number{lower_case(text)};
  std::string& digits = number.digits;
  const auto trim = [&] {
    digits.erase(digits.find_last_not_of(" \t") + 1);
    digits.erase(0, digits.find_first_not_of(" \t"));
  };
  std::erase(digits, '_');
  trim();
  for (const auto& [suffix, shift] : kUnits) {
    if (!digits.ends_with(suffix)) continue;
    digits.resize(digits.size() - suffix.size());
    number.unit = std::uint64_t{1} << shift;
    trim();
    break;
  }
  number.negative = digits.starts_with('-');
  if (number.negative || digits.starts_with('+')) digits.erase(0, 1);
  return number;
}

template <class T, class... Base>
std::optional<T> parse_whole_text(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc{} || end != text.data() + text.size() || text.starts_with('-')) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> parse_digits(std::string_view digits) {
  if (digits.starts_with("0x")) return parse_whole_text<std::uint64_t>(digits.substr(2), 16);
  if (digits.starts_with("0b")) return parse_whole_text<std::uint64_t>(digits.substr(2), 2);
  if (digits.starts_with("0o")) return parse_whole_text<std::uint64_t>(digits.substr(2), 8);
  return parse_whole_text<std::uint64_t>(digits, 10);
}

// 1.5e3 and the like, without the rounding of a double.
std::optional<WideInt> parse_scaled(std::string_view text, std::uint64_t unit) {
  const std::size_t e = std::min(text.find('e'), text.size());
  std::string digits(text.substr(0, e));
  std::int64_t exponent = 0;
  if (e < text.size()) {
    const SplitNumber written = split_number(text.substr(e + 1));
    const auto size = parse_whole_text<std::uint16_t>(written.digits);
    if (!size) return std::nullopt;
    exponent = written.negative ? -*size : *size;
  }
  if (const std::size_t dot = digits.find('.'); dot != std::string::npos) {
    digits.erase(dot, 1);
    exponent -= static_cast<std::int64_t>(digits.size() - dot);
  }
  for (; digits.size() > 1 && digits.back() == '0'; ++exponent) digits.pop_back();
  const auto mantissa = parse_whole_text<std::uint64_t>(digits);
  if (!mantissa) return std::nullopt;
  WideInt value = WideInt{*mantissa} * unit;
  for (; exponent > 0 && value <= UINT64_MAX; --exponent) value *= 10;
  for (; exponent < 0 && value % 10 == 0; ++exponent) value /= 10;
  return exponent == 0 && value <= UINT64_MAX ? std::optional(value) : std::nullopt;
}

// Where a digit is followed by one of `separators` and then by exactly three digits.
std::size_t find_group(std::string_view text, std::string_view separators, std::size_t from = 0) {
  for (std::size_t at = from; (at = text.find_first_of(separators, at + 1)) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of(kDigits, at + 1), text.size());
    if (is_digit(text[at - 1]) && end == at + 4) return at;
  }
  return std::string_view::npos;
}

struct GroupedNumber {
  std::size_t start = 0;
  std::string_view thousands, rest;
};

// Only a leading zero after the comma gives it away: 1,024 is doubtful, and 16,384 is two numbers.
std::optional<GroupedNumber> find_grouped_number(std::string_view list) {
  for (std::size_t comma = 0; (comma = find_group(list, ",", comma)) != std::string_view::npos;) {
    if (list[comma + 1] != '0') continue;
    const std::size_t start = list.find_last_not_of(kDigits, comma - 1) + 1;
    return GroupedNumber{start, list.substr(start, comma - start), list.substr(comma + 1, 3)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<WideInt> parse_integer(std::string_view text) {
  const SplitNumber number = split_number(text);
  const auto whole = parse_digits(number.digits);
  const auto size = whole ? WideInt{*whole} * number.unit : parse_scaled(number.digits, number.unit);
  return size && number.negative ? -*size : size;
}

std::optional<double> parse_real(std::string_view text) {
  const SplitNumber number = split_number(text);
  std::optional<double> value = parse_whole_text<double>(number.digits);
  if (const auto whole = parse_digits(number.digits)) value = static_cast<double>(*whole);
  if (!value) return std::nullopt;
  return (number.negative ? -*value : *value) * static_cast<double>(number.unit);
}

std::string number_hint(std::string_view text) {
  const std::string lower = lower_case(text);
  const std::size_t unit_start = lower.find_last_of(kDigits) + 1;
  const std::string unit = split_number(std::string_view(lower).substr(unit_start)).digits;
  const std::size_t power = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
  if (power != std::string_view::npos && (unit.size() == 1 || unit.substr(1) == "b") &&
      parse_real(text.substr(0, unit_start))) {
    return fmt::format("; {0} may count in 1000s or in 1024s, so write {1} {2}iB or {1}e{3}", text,
                       text.substr(0, unit_start), "KMGT"[power], 3 * (power + 1));
  }
  if (find_group(text, ", '.") != std::string_view::npos) return "; thousands are grouped with _, as in 1_024";
  if (text.find(',') != std::string_view::npos) return "; a fraction takes a point, as in 1.5";
  if (text.find_first_of("*^/") != std::string_view::npos || text.find("<<") != std::string_view::npos)
    return "; only .isa files do arithmetic";
  return "";
}

std::optional<std::string> find_grouped_thousands(std::string_view list, std::string_view separator) {
  const std::optional<GroupedNumber> number = find_grouped_number(list);
  if (!number) return std::nullopt;
  return fmt::format("{0},{1} could be one number or two; write {0}{2}{1}, or {0},{3}", number->thousands, number->rest,
                     separator, parse_digits(number->rest).value_or(0));
}

std::string note_on_grouped_thousands(std::string_view text, Position at, std::string_view separator) {
  if (at.line == 0) return "";
  const std::string_view code = before_comment(line_of(text, at.line));
  const std::optional<GroupedNumber> number = find_grouped_number(code);
  if (!number || number->start + 1 == at.column) return "";
  return find_grouped_thousands(code, separator).value_or("");
}

}  // namespace gpusim
