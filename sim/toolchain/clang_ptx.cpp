#include "sim/toolchain/clang_ptx.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>

#include "isa/support/numbers.hpp"
#include "sim/toolchain/ptx_text.hpp"

namespace gpusim::sim {
namespace {

// The first that has the pragma for spills, and all of Hopper's instructions.
constexpr std::string_view kRecentVersion = "8.7";

// The prelude's __maxnreg__ travels as a bound that no block has.
void restore_register_caps(std::string& ptx) {
  constexpr std::string_view kBound = ".maxntid ";
  constexpr WideInt kCapAsBound = 1'000'000;
  for (std::size_t at = 0; (at = ptx.find(kBound, at)) != std::string::npos; ++at) {
    const std::size_t first = at + kBound.size();
    const WideInt bound = parse_integer(ptx.substr(first, ptx.find_first_of(",\n", first) - first)).value_or(0);
    if (bound > kCapAsBound) ptx.replace(at, ptx.find('\n', at) - at, fmt::format(".maxnreg {}", bound - kCapAsBound));
  }
}

}  // namespace

std::string with_what_clang_lacks(std::string ptx, const HipBounds& annotated, std::optional<int> sm) {
  restore_register_caps(ptx);
  bool is_recent = sm == kHopperSm || boost::contains(ptx, "enable_smem_spilling");
  for (const auto& [kernel, directives] : annotated) {
    const std::optional<isa::Dim3>& size = directives.required_cluster;
    if (!size) continue;
    ptx =
        with_added_directives(std::move(ptx), kernel,
                              fmt::format(".explicitcluster .reqnctapercluster {}, {}, {}", size->x, size->y, size->z));
    is_recent = true;
  }
  return is_recent ? with_version(std::move(ptx), kRecentVersion) : ptx;
}

}  // namespace gpusim::sim
