#include "tools/gpusim/study/publish.hpp"

#include <fmt/format.h>

#include "isa/support/files.hpp"
#include "tools/gpusim/report/text.hpp"
#include "tools/gpusim/study/charts.hpp"
#include "tools/gpusim/study/views.hpp"

namespace gpusim::study {
namespace {

constexpr std::string_view kChartFile = "chart.svg";

class Publisher {
 public:
  Publisher(Results& results, const Baseline* baseline, const std::filesystem::path& folder)
      : results_(results), baseline_(baseline), folder_(folder) {}

  Publication run(bool makes_tables) && {
    if (baseline_ != nullptr && results_.failures() < results_.rows()) attempt([&] { normalise(*baseline_); });
    write(results_, kResultFiles);
    note(results_.failures(), "row", "failed", results_.first_failure());
    std::error_code ignored;
    for (const std::string_view name : {kChartFile, kMeanFiles.csv, kMeanFiles.json_lines})
      std::filesystem::remove(folder_ / name, ignored);
    if (means_) attempt([&] { write_means(*means_); });
    if (makes_tables) attempt([&] { make_tables(); });
    attempt([&] { write_chart(); });
    return std::move(publication_);
  }

 private:
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const InputError&) {
      if (!publication_.mistake) publication_.mistake = std::current_exception();
    }
  }

  void normalise(const Baseline& baseline) {
    const Normalisation normalisation(results_, baseline);
    results_.add_columns([normalisation](report::Record& row) { normalisation.extend(row); });
    means_.emplace(results_, normalisation);
  }

  void write(const Results& table, const TableFiles& files) {
    table.write(folder_, files);
    publication_.files.insert(publication_.files.end(), {std::string(files.csv), std::string(files.json_lines)});
  }

  void note(std::size_t count, std::string_view noun, std::string_view what, const std::string& first) {
    if (count == 0) return;
    publication_.notes.push_back(
        fmt::format("{} {}; the first: {}", report::counted(count, noun), what, report::printable(first)));
  }

  void write_means(const Means& means) {
    if (means.workloads().size() > 1) {
      const Results table(results_.study(), means.rows());
      write(table, kMeanFiles);
      return note(table.failures(), "configuration", "went without a mean", table.first_failure());
    }
    std::vector<std::string> errors;
    for (const Means::Configuration& configuration : means.configurations()) {
      if (const std::string& error = configuration.cells.begin()->second.error; !error.empty()) errors.push_back(error);
    }
    if (!errors.empty()) note(errors.size(), "row", "could not be normalised", errors.front());
  }

  void make_tables() {
    publication_.tables = results_table(results_, means_ ? means_->metrics() : std::vector<Metric>());
    if (means_ && means_->workloads().size() > 1) publication_.tables += means_table(*means_, *baseline_);
  }

  void write_chart() {
    if (const std::optional<std::string> chart = study_chart(results_, baseline_, means_ ? &*means_ : nullptr)) {
      write_file(folder_ / kChartFile, *chart);
      publication_.files.emplace_back(kChartFile);
    }
  }

  Results& results_;
  const Baseline* baseline_;
  const std::filesystem::path& folder_;
  std::optional<Means> means_;
  Publication publication_;
};

}  // namespace

Publication publish(Results& results, const Baseline* baseline, const std::filesystem::path& folder,
                    bool makes_tables) {
  return Publisher(results, baseline, folder).run(makes_tables);
}

}  // namespace gpusim::study
