#include "sim/toolchain/ptx_roles.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace gpusim::sim {

std::string with_role_counts(std::string ptx, const RoleCounts& counts) {
  constexpr std::string_view kMnemonic = "setmaxnreg.", kBlanks = " \t\r\n";
  for (std::size_t at = 0; (at = ptx.find(kMnemonic, at)) != std::string::npos; at += kMnemonic.size()) {
    const std::size_t operand = ptx.find_first_not_of(kBlanks, ptx.find_first_of(kBlanks, at));
    if (operand == std::string::npos) break;
    char* end = nullptr;
    const auto found = counts.find(static_cast<std::uint32_t>(std::strtoul(&ptx[operand], &end, 0)));
    if (found == counts.end()) continue;
    const RoleCount& count = found->second;
    ptx.replace(operand, end - &ptx[operand], std::to_string(count.registers));
    const std::size_t direction = std::min(ptx.find(".inc", at), ptx.find(".dec", at));
    if (count.rises && direction < operand) ptx.replace(direction, 4, *count.rises ? ".inc" : ".dec");
  }
  return ptx;
}

}  // namespace gpusim::sim
