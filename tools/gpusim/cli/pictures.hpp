// --html, --trace and --timeline, for the commands that simulate.
#pragma once

#include "sim/analyse/search.hpp"
#include "sim/analyse/sweep.hpp"
#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/cli/console.hpp"
#include "tools/gpusim/report/trace.hpp"

namespace gpusim::cli {

OptionGroup picture_options();

class Pictures {
 public:
  // Throws InputError for a picture that could not be drawn or saved.
  Pictures(const Arguments& arguments, sim::RunMode mode);

  void watch(sim::Observers& run);
  void show_run(const sim::Arch& arch, const sim::Result& result, Console& console) const;

  void watch(std::vector<sim::SweepPoint>& points) const;
  // The trace and the timeline are the winner's.
  void show_sweep(const sim::Arch& arch, const sim::Sweep& sweep, Console& console);

  void watch(std::vector<sim::Variant>& variants) const;
  void show_search(const sim::Arch& arch, const sim::Search& search, Console& console);

 private:
  void show_winner(const sim::Arch& arch, const sim::SweepPoint& chosen, Console& console);
  void show_timelines(const sim::Arch& arch, const sim::Build& build, const sim::Profile* profile,
                      Console& console) const;

  std::optional<std::string> html_file_;
  std::optional<std::string> trace_file_;
  bool has_timeline_;
  bool prints_text_;
  std::shared_ptr<sim::Profile> profile_;
  report::Trace trace_;
};

}  // namespace gpusim::cli
