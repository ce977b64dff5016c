#include "tools/gpusim/cli/common_options.hpp"

#include "sim/run/parallel.hpp"

namespace gpusim::cli {
namespace {

void read_group(const Arguments& arguments, const RunOptionGroup& group, RunSettings& settings) {
  for (const RunOption& row : group.options) {
    for (const std::string& text : arguments.texts(row.option.name)) {
      const std::size_t equals = text.find('=');
      if (row.set != nullptr) {
        row.set(settings, text);
      } else if (equals == std::string::npos) {
        row.set_named(settings, text, std::nullopt);
      } else {
        row.set_named(settings, text.substr(0, equals), text.substr(equals + 1));
      }
    }
  }
}

}  // namespace

RunSettings read_run_settings(const Arguments& arguments) {
  RunSettings settings{.files = {arguments.files().begin(), arguments.files().end()},
                       .simulation = {.threads = sim::available_threads()}};
  for (const RunOptionGroup* group : run_option_groups()) read_group(arguments, *group, settings);
  if (arguments.prepare) arguments.prepare(settings);
  return settings;
}

RunSettings read_run_settings(const Arguments& arguments, Console& console) {
  RunSettings settings = read_run_settings(arguments);
  settings.simulation.progress = [&console](double done) { console.progress(done); };
  return settings;
}

RunSettings read_arch_settings(const Arguments& arguments) {
  RunSettings settings;
  read_group(arguments, arch_options(), settings);
  return settings;
}

OptionGroup output_options(std::vector<Option> more) {
  more.insert(more.begin(),
              offering({"format", "FORMAT", "text (the default), json or csv"}, names_in<report::kFormatNames>));
  return {"Output", std::move(more)};
}

report::Format read_format(const Arguments& arguments) {
  return arguments.choice("format", report::kFormatNames, report::Format::Text);
}

}  // namespace gpusim::cli
