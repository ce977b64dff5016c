#include "tools/gpusim/report/role_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

constexpr std::size_t kActivitiesShown = 3;

std::string main_activities(const sim::RoleCost& role) {
  std::array<std::size_t, sim::kActivityNames.size()> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t activity) { return role.activity[activity]; });
  std::vector<std::string> parts;
  for (const std::size_t activity : std::span(order).first(kActivitiesShown)) {
    std::string name(sim::kActivityNames[activity]);
    std::ranges::replace(name, '_', ' ');
    parts.push_back(percent(role.activity[activity]) + " " + name);
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string roles_text(std::span<const sim::RoleCost> roles) {
  if (roles.empty()) return "";
  Table table("lrrrl");
  table.add({"Role", "per block", "budget", "issued", "where its cycles went"});
  for (const sim::RoleCost& role : roles) {
    table.add({printable(role.name), fmt::format("{:.3g}", role.waves_per_block),
               role.max_regs ? std::to_string(*role.max_regs) : "-", percent(role.issued_share),
               main_activities(role)});
  }
  return "\n" + table.str();
}

std::vector<Record> role_records(std::span<const sim::RoleCost> roles) {
  std::vector<Record> records;
  for (const sim::RoleCost& role : roles) {
    Record activities;
    for (std::size_t i = 0; i < role.activity.size(); ++i) activities.add(sim::kActivityNames[i], role.activity[i]);
    Record& record = records.emplace_back().add("name", role.name).add("waves_per_block", role.waves_per_block);
    if (role.max_regs) record.add("max_regs", *role.max_regs);
    record.add("issued_share", role.issued_share).add("wave_cycles", activities);
  }
  return records;
}

}  // namespace gpusim::report
