#include "sim/analyse/role_splits.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "isa/support/rounding.hpp"
#include "sim/toolchain/ptx_roles.hpp"

namespace gpusim::sim {
namespace {

constexpr std::size_t kNearSplits = 8;
constexpr std::size_t kFarSplits = 4;
// Roles past these keep their written budgets, since each more multiplies the search by thirty.
constexpr std::size_t kMostVariedRoles = 4;

class SplitSearch {
 public:
  SplitSearch(const std::vector<RoleShare>& roles, std::uint32_t registers) : roles_(roles), registers_(registers) {}

  std::vector<Split> run() {
    extend();
    return std::move(found_);
  }

 private:
  bool is_varied(std::size_t role) const {
    const auto earlier = std::ranges::count_if(std::span(roles_).first(role), &RoleShare::waves);
    return roles_[role].waves != 0 && std::cmp_less(earlier, kMostVariedRoles);
  }

  void extend() {
    const std::size_t role = split_.size();
    if (registers_of(roles_, split_) > registers_) return;
    if (role == roles_.size()) {
      if (!can_grow()) found_.push_back(split_);
      return;
    }
    std::uint32_t first = std::max(kLeastRoleRegisters, round_up(roles_[role].least, kRoleRegisterStep));
    for (std::size_t earlier = 0; earlier < role; ++earlier)
      first = is_varied(earlier) ? std::max(first, split_[earlier]) : first;
    const std::uint32_t last = is_varied(role) ? kMostRoleRegisters : first = roles_[role].written;
    for (std::uint32_t count = first; count <= last; count += kRoleRegisterStep) {
      split_.push_back(count);
      extend();
      split_.pop_back();
    }
  }

  bool can_grow() const {
    const std::uint32_t spare = registers_ - registers_of(roles_, split_);
    std::uint32_t ceiling = kMostRoleRegisters;
    for (std::size_t role = roles_.size(); role-- > 0;) {
      if (!is_varied(role)) continue;
      if (split_[role] < ceiling && roles_[role].waves * kRoleRegisterStep <= spare) return true;
      ceiling = split_[role];
    }
    return false;
  }

  const std::vector<RoleShare>& roles_;
  std::uint32_t registers_;
  Split split_;
  std::vector<Split> found_;
};

std::uint32_t distance_from_written(const std::vector<RoleShare>& roles, const Split& split) {
  std::uint32_t distance = 0;
  for (std::size_t role = 0; role < roles.size(); ++role)
    distance += std::max(split[role], roles[role].written) - std::min(split[role], roles[role].written);
  return distance;
}

}  // namespace

std::uint32_t registers_of(const std::vector<RoleShare>& roles, const Split& split) {
  std::uint32_t sum = 0;
  for (std::size_t role = 0; role < split.size(); ++role) sum += split[role] * roles[role].waves;
  return sum;
}

std::vector<Split> role_splits(const std::vector<RoleShare>& roles, std::uint32_t registers) {
  std::vector<Split> splits = SplitSearch(roles, registers).run();
  if (splits.size() <= kNearSplits + kFarSplits) return splits;
  std::ranges::stable_sort(splits, {}, [&](const Split& split) { return distance_from_written(roles, split); });
  const std::size_t far = splits.size() - kNearSplits;
  for (std::size_t i = 0; i < kFarSplits; ++i)
    splits[kNearSplits + i] = splits[kNearSplits + far * (i + 1) / kFarSplits - 1];
  splits.resize(kNearSplits + kFarSplits);
  std::ranges::sort(splits);
  return splits;
}

}  // namespace gpusim::sim
