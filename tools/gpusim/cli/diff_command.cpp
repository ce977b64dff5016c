#include "tools/gpusim/cli/diff_command.hpp"

#include <fmt/format.h>

#include "isa/support/files.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/limit_options.hpp"
#include "tools/gpusim/report/diff_report.hpp"

namespace gpusim::cli {
namespace {

// Of a sweep, the recommended point.
report::Record read_result(const std::string& file) {
  report::Record whole = report::from_json(read_text_file(file), file);
  if (report::as_number(whole.find("schema")) > report::kSchema)
    throw InputError(
        fmt::format("{}: this gpusim reads results of schema {}; install a newer one", file, report::kSchema));
  if (report::as_number(whole.find("schema")) != report::kSchema) {
    throw InputError(fmt::format("{}: expected what --format json prints, with \"schema\": {}", file, report::kSchema));
  }
  const auto* points = std::get_if<std::vector<report::Record>>(whole.find("points"));
  if (points == nullptr) return whole;
  const auto* best = std::get_if<std::int64_t>(whole.find("best"));
  if (best == nullptr || *best < 0 || *best >= std::ssize(*points))
    throw InputError(fmt::format("{}: \"best\" must be the index of one of the points", file));
  return (*points)[*best];
}

int diff(const Arguments& arguments, Console& console) {
  if (arguments.files().size() != 2)
    throw InputError("`diff` takes two files, each saved from --format json of run, compile or sweep");
  const std::vector<report::Limit> limits = read_limits(arguments);
  const report::Record before = read_result(arguments.files()[0]);
  const report::Record after = read_result(arguments.files()[1]);
  console.print(report::diff_report(read_format(arguments), before, after, arguments.has("all")));
  return enforce(limits, console, after, &before);
}

}  // namespace

Command diff_command() {
  return {"diff",
          "BEFORE.json AFTER.json",
          "show what moved between two results",
          {limit_options(), output_options({{"all", "", "show minor changes too"}})},
          diff};
}

}  // namespace gpusim::cli
