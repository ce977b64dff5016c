#include "isa/support/words.hpp"

#include <algorithm>
#include <numeric>

namespace gpusim {
namespace {

constexpr std::size_t kMostListed = 16;
constexpr std::size_t kLongestCompared = 256;

char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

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

}  // namespace

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

bool same_letters(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, {}, to_lower, to_lower); }

std::optional<std::size_t> match_name(std::string_view wanted, std::span<const std::string> names) {
  if (const auto exact = std::ranges::find(names, wanted); exact != names.end()) return exact - names.begin();
  const auto is_alike = [&](const std::string& name) { return same_letters(name, wanted); };
  const auto first = std::ranges::find_if(names, is_alike);
  const auto is_rival = [&](const std::string& name) { return is_alike(name) && name != *first; };
  if (first == names.end() || std::ranges::any_of(names, is_rival)) return std::nullopt;
  return first - names.begin();
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), to_lower);
  return lower;
}

std::optional<std::string> did_you_mean(std::string_view word, std::span<const std::string> candidates) {
  const std::string wanted = lower_case(word.substr(0, kLongestCompared));
  const std::string* nearest = nullptr;
  std::size_t least = wanted.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    const std::size_t distance =
        edit_distance(wanted, lower_case(std::string_view(candidate).substr(0, kLongestCompared)));
    if (distance >= least || distance >= std::max(wanted.size(), candidate.size())) continue;
    least = distance;
    nearest = &candidate;
  }
  if (nearest == nullptr) return std::nullopt;
  return "did you mean '" + *nearest + "'?";
}

std::string near_miss(std::string_view word, std::span<const std::string> candidates) {
  const std::optional<std::string> question = did_you_mean(word, candidates);
  return question ? "; " + *question : "";
}

std::string suggest(std::string_view word, std::span<const std::string> candidates) {
  if (candidates.empty()) return "there is none to choose from";
  if (const std::optional<std::string> question = did_you_mean(word, candidates)) return *question;
  std::string list = candidates.size() == 1 ? "expected " : "expected one of ";
  for (std::size_t i = 0; i < std::min(candidates.size(), kMostListed); ++i)
    list += (i == 0 ? "" : ", ") + candidates[i];
  return candidates.size() > kMostListed ? list + ", ..." : list;
}

std::string suggest(std::string_view word, std::span<const std::string_view> candidates) {
  return suggest(word, std::vector<std::string>(candidates.begin(), candidates.end()));
}

}  // namespace gpusim
