#include "sim/toolchain/ptx_roles.hpp"

#include <cstdlib>
#include <string_view>

namespace gpusim::sim {

std::string with_role_counts(std::string ptx, const std::map<std::uint32_t, std::uint32_t>& counts,
                             std::uint32_t at_launch) {
  constexpr std::string_view kMnemonic = "setmaxnreg.", kBlanks = " \t\r\n";
  for (std::size_t at = 0; (at = ptx.find(kMnemonic, at)) != std::string::npos; at += kMnemonic.size()) {
    const std::size_t operand = ptx.find_first_not_of(kBlanks, ptx.find_first_of(kBlanks, at));
    if (operand == std::string::npos) break;
    char* end = nullptr;
    const auto found = counts.find(static_cast<std::uint32_t>(std::strtoul(&ptx[operand], &end, 0)));
    if (found == counts.end()) continue;
    const auto [written, count] = *found;
    ptx.replace(operand, end - &ptx[operand], std::to_string(count));
    const std::size_t up = ptx.find(".inc", at), down = ptx.find(".dec", at);
    if (up < operand && written >= at_launch && count < at_launch) ptx.replace(up, 4, ".dec");
    if (down < operand && written <= at_launch && count > at_launch) ptx.replace(down, 4, ".inc");
  }
  return ptx;
}

}  // namespace gpusim::sim
