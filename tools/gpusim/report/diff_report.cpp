#include "tools/gpusim/report/diff_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

constexpr double kLeastRelativeMove = 0.02;
constexpr double kLeastShareMove = 0.01;

struct Change {
  std::string key;
  Record::Value before;
  Record::Value after;

  bool is_share() const {
    return key.find(".stalls.") != std::string::npos || key.ends_with("_rate") || key.ends_with("_share") ||
           key.ends_with("active_lanes");
  }

  // After less before: for a share as it is, and else as a part of before.
  std::optional<double> move() const {
    const std::optional<double> from = as_number(&before);
    const std::optional<double> to = as_number(&after);
    if (!from || !to || (*from == 0 && !is_share())) return std::nullopt;
    return (*to - *from) / (is_share() ? 1 : *from);
  }

  bool is_minor() const {
    // Each memory space has figures of its own, one level down.
    if (key.starts_with("occupancy.limits.") || key.starts_with("explanation.") ||
        key.starts_with("timing.register_file.") ||
        (key.starts_with("timing.memory.") && std::ranges::count(key, '.') > 2))
      return true;
    if (!key.starts_with("timing.") || key == "timing.time_us") return false;
    return std::abs(move().value_or(1)) < (is_share() ? kLeastShareMove : kLeastRelativeMove);
  }

  std::string shown(const Record::Value& value) const {
    const std::optional<double> number = as_number(&value);
    if (!number || *number < 0) return as_text(&value).empty() ? "-" : printable(as_text(&value));
    return is_share()                              ? percent(*number)
           : std::holds_alternative<double>(value) ? rough(*number)
                                                   : grouped(std::llround(*number));
  }
};

std::vector<Change> changes_between(const Record& before, const Record& after) {
  std::vector<Change> changes;
  for (const Record::Field& field : before.fields()) {
    const Record::Value* now = after.find(field.key);
    if (as_text(&field.value) != as_text(now))
      changes.push_back({field.key, field.value, now != nullptr ? *now : Record::Value()});
  }
  for (const Record::Field& field : after.fields()) {
    if (before.find(field.key) == nullptr && !as_text(&field.value).empty())
      changes.push_back({field.key, {}, field.value});
  }
  // These place a point within its own sweep.
  std::erase_if(changes, [](const Change& change) {
    return change.key == "speedup" || change.key == "verdict" || change.key == "main_stall" || change.key == "stopped";
  });
  return changes;
}

std::string headline(const Record& before, const Record& after) {
  const std::string title = printable(as_text(after.find("kernel")) + " on " + as_text(after.find("arch")));
  const double from = as_number(before.find("timing.time_us")).value_or(0);
  const double to = as_number(after.find("timing.time_us")).value_or(0);
  if (from <= 0 || to <= 0) return title + "\n";
  if (from == to) return fmt::format("{}: {}, as before\n", title, duration(to));
  return fmt::format("{}: {} -> {}, {:.2f}x {}\n", title, duration(from), duration(to), std::max(from / to, to / from),
                     to < from ? "faster" : "slower");
}

std::string changes_text(const std::vector<Change>& changes, bool all) {
  if (changes.empty()) return "Nothing moved.\n";
  Table table("lrrr");
  table.add({"", "before", "after", "change"});
  std::size_t hidden = 0;
  for (const Change& change : changes) {
    if (!all && change.is_minor()) {
      ++hidden;
    } else if (change.key == "notes") {
      table.add({change.key, fmt::format("{} -> {}", change.shown(change.before), change.shown(change.after))});
    } else {
      const std::optional<double> move = change.move();
      table.add({printable(change.key), change.shown(change.before), change.shown(change.after),
                 move ? fmt::format("{:+.1f}{}", 100 * *move, change.is_share() ? " pt" : "%") : ""});
    }
  }
  return "\n" + table.str() + (hidden == 0 ? "" : fmt::format("\n--all shows {}.\n", counted(hidden, "minor change")));
}

}  // namespace

std::string diff_report(Format format, const Record& before, const Record& after, bool all) {
  const Record flat_before = flattened(before);
  const Record flat_after = flattened(after);
  const std::vector<Change> changes = changes_between(flat_before, flat_after);
  if (format == Format::Text) return headline(flat_before, flat_after) + changes_text(changes, all);
  std::vector<Record> rows;
  for (const Change& change : changes)
    rows.emplace_back().add("field", change.key).add("before", change.before).add("after", change.after);
  return to_data(format, Record().add("schema", kSchema).add("changes", rows), rows);
}

}  // namespace gpusim::report
