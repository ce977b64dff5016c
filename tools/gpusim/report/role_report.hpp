// The part of a run's report that is split by role.
#pragma once

#include <span>

#include "sim/analyse/role_costs.hpp"
#include "tools/gpusim/report/data_formats.hpp"

namespace gpusim::report {

std::string roles_text(std::span<const sim::RoleCost> roles);
std::vector<Record> role_records(std::span<const sim::RoleCost> roles);

}  // namespace gpusim::report
