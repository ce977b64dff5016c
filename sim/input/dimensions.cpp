#include "sim/input/dimensions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "isa/support/error.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {
namespace {

constexpr std::size_t kAxes = 3;

bool is_size(WideInt size) { return size >= 1 && size <= INT32_MAX; }

[[noreturn]] void refuse_dimensions(std::string_view name, std::string_view given, std::string_view hint = {}) {
  throw InputError(fmt::format("{}: expected one to three sizes from 1 to {}, such as 256 or 32,8, not '{}'{}", name,
                               INT32_MAX, given, hint));
}

}  // namespace

isa::Dim3 make_dimensions(std::span<const std::uint32_t> sizes, std::string_view name) {
  if (sizes.empty() || sizes.size() > kAxes || !std::ranges::all_of(sizes, is_size))
    refuse_dimensions(name, fmt::to_string(fmt::join(sizes, ",")));
  return {sizes[0], sizes.size() > 1 ? sizes[1] : 1, sizes.size() > 2 ? sizes[2] : 1};
}

isa::Dim3 parse_dimensions(std::string_view text, std::string_view name) {
  if (const auto doubt = find_grouped_thousands(text)) throw InputError(fmt::format("{}: {}", name, *doubt));
  std::vector<std::uint32_t> sizes;
  std::string_view rest = text;
  while (sizes.size() < kAxes) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ')));
    // The x of 0x100 separates nothing.
    const std::size_t end = rest.find_first_of(",xX", same_letters(rest.substr(0, 2), "0x") ? 2 : 0);
    const auto size = parse_integer(rest.substr(0, end));
    if (!size || !is_size(*size)) break;
    sizes.push_back(static_cast<std::uint32_t>(*size));
    if (end == std::string_view::npos) return make_dimensions(sizes, name);
    rest.remove_prefix(end + 1);
  }
  refuse_dimensions(name, text, number_hint(rest.substr(0, rest.find(','))));
}

}  // namespace gpusim::sim
