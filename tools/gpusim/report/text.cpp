#include "tools/gpusim/report/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "isa/support/encoding.hpp"
#include "isa/support/unicode.hpp"

namespace gpusim::report {
namespace {

std::size_t text_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += display_width(take_character(text));
  return width;
}

std::string scaled(double value, double step, const std::array<std::string_view, 4>& units) {
  std::size_t unit = 0;
  for (; value >= step && unit + 1 < units.size(); ++unit) value /= step;
  return fmt::format("{} {}", value == std::floor(value) ? fmt::format("{:.0f}", value) : rough(value), units[unit]);
}

}  // namespace

std::string grouped(std::uint64_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string rough(double value) {
  if (value >= 99.95 || value == 0) return grouped(std::llround(value));
  return fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : value >= 0.1 ? 2 : 3);
}

std::string rough_count(std::uint64_t count) {
  return count < 1'000'000 ? grouped(count) : scaled(static_cast<double>(count), 1000, {"", "k", "M", "G"});
}

std::string bytes(std::uint64_t count) { return scaled(static_cast<double>(count), 1024, {"B", "KiB", "MiB", "GiB"}); }

std::string duration(double microseconds) {
  if (microseconds < 1e3) return rough(microseconds) + " us";
  return microseconds < 1e6 ? rough(microseconds / 1e3) + " ms" : rough(microseconds / 1e6) + " s";
}

std::string percent(double share) { return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0095 ? 1 : 0); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string counted_launches(std::uint64_t count) { return grouped(count) + (count == 1 ? " launch" : " launches"); }

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string printable(std::string_view name) {
  std::string text(name);
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return text;
}

std::string Table::str(std::string_view indent) const {
  const auto spans_rest = [&](const std::vector<std::string>& row, std::size_t column) {
    return column + 1 == row.size() && row.size() < alignment_.size();
  };
  std::vector<std::size_t> widths(alignment_.size());
  for (const std::vector<std::string>& row : rows_) {
    for (std::size_t column = 0; column < row.size() && !spans_rest(row, column); ++column) {
      widths[column] = std::max(widths[column], text_width(row[column]));
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(spans_rest(row, column) ? 0 : widths[column] - text_width(row[column]), ' ');
      line += alignment_[column] == 'r' ? padding + row[column] : row[column] + padding;
      line += "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace gpusim::report
