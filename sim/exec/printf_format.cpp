#include "sim/exec/printf_format.hpp"

#include <fmt/format.h>
#include <fmt/printf.h>

#include <algorithm>
#include <bit>

#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

constexpr int kWidestField = 4096;

std::string convert_argument(std::string_view options, char kind, const PrintfArguments& arguments) {
  const auto narrow = [&] { return static_cast<std::int32_t>(arguments.bits(4)); };
  std::string specifier;
  int number = 0;
  for (const char c : options) {
    number = is_digit(c) ? number * 10 + (c - '0') : 0;
    if (number > kWidestField) return std::string(options) + kind;
    specifier += c == '*' ? std::to_string(std::clamp(narrow(), -kWidestField, kWidestField)) : std::string(1, c);
  }
  const bool wide = options.find_first_of("ljzt") != std::string_view::npos;
  const auto is_one_of = [&](std::string_view kinds) { return kinds.find(kind) != std::string_view::npos; };
  specifier += kind;
  try {
    if (is_one_of("diuoxXc")) {
      return wide ? fmt::sprintf(specifier, static_cast<std::int64_t>(arguments.bits(8)))
                  : fmt::sprintf(specifier, narrow());
    }
    if (is_one_of("fFeEgGaA")) return fmt::sprintf(specifier, std::bit_cast<double>(arguments.bits(8)));
    if (kind == 's') return fmt::sprintf(specifier, arguments.string());
    if (kind == 'p') return fmt::format("{:#x}", arguments.bits(8));
  } catch (const fmt::format_error&) {
    return specifier;
  }
  return kind == '%' ? "%" : specifier;
}

}  // namespace

std::string format_printf(std::string_view pattern, const PrintfArguments& arguments) {
  std::string text;
  for (std::size_t percent = 0; (percent = pattern.find('%')) != std::string_view::npos;) {
    const std::size_t last = pattern.find_first_not_of("-+ #0123456789.*hljztL", percent + 1);
    if (last == std::string_view::npos) break;
    text += pattern.substr(0, percent);
    text += convert_argument(pattern.substr(percent, last - percent), pattern[last], arguments);
    pattern.remove_prefix(last + 1);
  }
  return text += pattern;
}

}  // namespace gpusim::sim
