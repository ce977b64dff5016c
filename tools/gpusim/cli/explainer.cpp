#include "tools/gpusim/cli/explainer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "isa/front/text/printer.hpp"
#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/analyse/result_record.hpp"
#include "sim/run/least_budget.hpp"
#include "tools/gpusim/options/run_options.hpp"
#include "tools/gpusim/report/kernel_text.hpp"
#include "tools/gpusim/report/least_budget_report.hpp"

namespace gpusim::cli {
namespace {

constexpr auto kTopics = std::to_array<std::string_view>({"listing", "peak", "spills", "uniformity", "mechanisms"});
// Those that only the built-in allocator can explain.
constexpr std::array kOwnTopics{"uniformity", "mechanisms"};
constexpr auto kGraphs = std::to_array<std::string_view>({"cfg", "interference"});

std::string require_one_of(const std::string& name, std::span<const std::string_view> names, std::string_view option) {
  if (std::ranges::count(names, lower_case(name)) != 0) return lower_case(name);
  const std::vector<std::string> all(names.begin(), names.end());
  throw InputError(
      fmt::format("--{} does not know '{}'; {}", option, name,
                  did_you_mean(name, all).value_or(fmt::format("expected one of {}", fmt::join(all, ", ")))));
}

std::set<std::string> read_names(const Arguments& arguments, std::string_view option,
                                 std::span<const std::string_view> names) {
  std::set<std::string> chosen;
  for (const std::string& name : arguments.items(option)) {
    if (lower_case(name) == "all") return {names.begin(), names.end()};
    chosen.insert(require_one_of(name, names, option));
  }
  return chosen;
}

}  // namespace

OptionGroup explanation_options() {
  return {"Explanation",
          {offering({"explain", "WHAT,...", "add to the report: listing, peak, spills, uniformity, mechanisms, or all",
                     0, true},
                    names_in<kTopics>),
           offering({"dump-ir", "PASS,...", "print each function to standard error after these passes, or after all", 0,
                     true},
                    names_in<isa::kPassNames>),
           writing({"dot", "GRAPH=FILE", "write the cfg or the interference graph for Graphviz", 0, true})}};
}

Explainer::Explainer(const Arguments& arguments, Console& console, const sim::Arch& arch, const sim::Input& input,
                     sim::BuildOptions options)
    : arch_(arch),
      input_(input),
      options_(std::move(options)),
      topics_(read_names(arguments, "explain", kTopics)),
      build_(build_watched(arguments, console)) {
  for (const std::string& note : build_.compiled.notes) console.note(note);
  if (build_.is_real()) {
    peak_ = build_.peak;
    for (const char* own : kOwnTopics) topics_.erase(own);
  }
  if (input.program.allocated && !topics_.empty())
    console.note("the program is allocated already, so little can be said of how; explain its source");
  if (topics_.contains("spills")) observers_.add(spills_.emplace(build_.compiled.program));
  if (!build_.kernel().roles.empty()) observers_.add(roles_.emplace(build_.compiled.program));
}

sim::Build Explainer::build_watched(const Arguments& arguments, Console& console) {
  const std::set<std::string> dumps = read_names(arguments, "dump-ir", isa::kPassNames);
  std::map<std::string, std::string> graph_files;
  for (const std::string& graph : arguments.texts("dot")) {
    const auto [name, file] = split_assignment(graph, "dot", "GRAPH=FILE");
    if (!graph_files.emplace(require_one_of(name, kGraphs, "dot"), file).second)
      throw InputError(fmt::format("--dot {} is given twice", name));
  }
  if (!dumps.empty()) ask_for_built_in(options_, "--dump-ir");
  if (!graph_files.empty()) ask_for_built_in(options_, "--dot");
  for (const char* own : kOwnTopics) {
    if (topics_.contains(own) && topics_.size() < kTopics.size())
      ask_for_built_in(options_, fmt::format("--explain {}", own));
  }
  std::map<std::string, std::string> graphs{{"interference", "graph {}\n"}};
  std::set<std::string> unseen = dumps.size() == isa::kPassNames.size() ? std::set<std::string>() : dumps;
  sim::BuildOptions options = options_;
  options.compile.after_pass = [&](std::string_view pass, const isa::Program& program, const isa::Function& function) {
    unseen.erase(std::string(pass));
    if (dumps.contains(std::string(pass)))
      console.print_aside(fmt::format("# after {}\n{}\n", pass, isa::print_function(program, function)));
    if (pass != isa::kPassBeforeSpilling || !function.is_kernel) return;
    if (!topics_.empty()) peak_ = isa::find_peak(function);
    if (graph_files.contains("interference")) graphs["interference"] = isa::interference_dot(function);
  };
  sim::Build build = sim::build_kernel(arch_, input_, options);
  for (const std::string& pass : unseen)
    console.note(fmt::format("the pass '{}' did not run; docs/design/passes.md says when it does", pass));
  if (graph_files.contains("cfg")) graphs["cfg"] = isa::control_flow_dot(build.compiled.program);
  for (const auto& [name, file] : graph_files) write_file(file, graphs[name]);
  return build;
}

std::size_t Explainer::peak_without_uniformity() const {
  std::size_t peak = 0;
  sim::BuildOptions options = options_;
  options.compiler = sim::Compiler::BuiltIn;
  options.compile.overrides.switches["uniformity"] = false;
  options.compile.after_pass = [&](std::string_view pass, const isa::Program&, const isa::Function& function) {
    if (pass == isa::kPassBeforeSpilling && function.is_kernel) peak = isa::find_peak(function).values.size();
  };
  sim::build_kernel(arch_, input_, options);
  return peak;
}

std::string Explainer::report(report::Format format, const sim::Timing* timing) const {
  report::Record whole = sim::result_record(arch_, build_, timing);
  // Finding it may take another build, which a run does not pay for.
  const auto least =
      timing == nullptr ? sim::least_budgets(arch_, input_, options_, build_) : std::vector<isa::LeastBudget>();
  whole.append(report::least_budget_record(build_, least));
  if (format == report::Format::Csv) return report::to_csv({&whole, 1});
  const isa::Program& program = build_.compiled.program;
  std::string text = report::kernel_text(arch_, build_, timing, least);
  if (roles_ && timing != nullptr) {
    const std::vector<sim::RoleCost> costs = roles_->costs();
    text += report::roles_text(costs);
    whole.add("roles", report::role_records(costs));
  }
  report::Record record;
  if (topics_.contains("peak")) {
    text += report::peak_text(program, peak_);
    record.add("peak", report::peak_record(program, peak_));
  }
  if (spills_) {
    const std::vector<sim::SpillCost> costs = spills_->costs(timing);
    text += report::spills_text(program, costs, timing);
    record.add("spills", report::spill_records(program, costs, timing));
  }
  if (topics_.contains("uniformity")) {
    const auto without = static_cast<std::int64_t>(peak_without_uniformity());
    const std::int64_t saved = without - std::ssize(peak_.values);
    text += fmt::format("\nUniformity analysis saves {} vector registers at the peak: {} are live without it.\n", saved,
                        without);
    record.add("vgprs_saved_by_uniformity", saved);
  }
  if (topics_.contains("mechanisms"))
    text += report::mechanisms_text(
        isa::choose_mechanisms(options_.compile.strategy, arch_.target.traits, options_.compile.overrides));
  if (topics_.contains("listing")) {
    const std::string listing = report::listing_text(program);
    text += listing;
    record.add("listing", listing).add("instructions", report::instruction_records(program, timing));
  }
  if (!topics_.empty()) whole.add("explanation", record);
  return format == report::Format::Text ? text : report::to_json(whole);
}

}  // namespace gpusim::cli
