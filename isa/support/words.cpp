#include "isa/support/words.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace gpusim {
namespace {

constexpr std::size_t kMostListed = 16;

// Counts a swap of neighbours as one edit, since that is the commonest slip.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

struct Number {
  std::string digits;
  bool negative = false;
  std::uint64_t unit = 1;
};

Number split_number(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, int>, 4> kUnits{
      {{"kib", 10}, {"mib", 20}, {"gib", 30}, {"tib", 40}}};
  Number number{lower_case(text)};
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
  return parse_whole_text<std::uint64_t>(digits, 10);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string suggest(std::string_view word, std::span<const std::string> candidates) {
  if (candidates.empty()) return "there is none to choose from";
  const std::string wanted = lower_case(word.substr(0, 256));
  const std::string* nearest = nullptr;
  std::size_t least = wanted.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(wanted, lower_case(candidate));
    if (distance >= least || distance >= std::max(wanted.size(), candidate.size())) continue;
    least = distance;
    nearest = &candidate;
  }
  if (nearest != nullptr) return "did you mean '" + *nearest + "'?";
  std::string list = candidates.size() == 1 ? "expected " : "expected one of ";
  for (std::size_t i = 0; i < std::min(candidates.size(), kMostListed); ++i)
    list += (i == 0 ? "" : ", ") + candidates[i];
  return candidates.size() > kMostListed ? list + ", ..." : list;
}

std::optional<WideInt> parse_integer(std::string_view text) {
  const Number number = split_number(text);
  if (const auto whole = parse_digits(number.digits)) return WideInt{*whole} * number.unit * (number.negative ? -1 : 1);
  const std::optional<double> real = parse_real(text);
  if (!real || !(std::abs(*real) < 0x1p64) || std::trunc(*real) != *real) return std::nullopt;
  return static_cast<WideInt>(*real);
}

std::optional<double> parse_real(std::string_view text) {
  const Number number = split_number(text);
  std::optional<double> value = parse_whole_text<double>(number.digits);
  if (const auto whole = parse_digits(number.digits)) value = static_cast<double>(*whole);
  if (!value) return std::nullopt;
  return (number.negative ? -*value : *value) * static_cast<double>(number.unit);
}

}  // namespace gpusim
