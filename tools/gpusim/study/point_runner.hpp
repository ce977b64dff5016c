// Reads the inputs of a study's points, and runs them.
#pragma once

#include <memory>
#include <optional>

#include "sim/run/request.hpp"
#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/study/journal.hpp"
#include "tools/gpusim/study/recent.hpp"
#include "tools/gpusim/study/study_file.hpp"

namespace gpusim::study {

template <class T>
struct Loaded {
  std::shared_ptr<const T> value;
  std::optional<Diagnostic> failure;  // why there is none
  Digest digest = 0;                  // of whichever there is
};

struct LoadedPoint {
  Parameters parameters;
  std::shared_ptr<const Loaded<sim::Arch>> arch;
  std::shared_ptr<const Loaded<sim::Workload>> workload;
  PointKey key;
};

// For any thread. The study must outlive it.
class PointRunner {
 public:
  explicit PointRunner(const Study& study);

  LoadedPoint load(std::size_t index);

  // Flat rows, without the parameters: one, or one for each occupancy step. A failure is a row too.
  std::vector<report::Record> run(const LoadedPoint& point, unsigned threads, const sim::Progress& progress) const;

  // The columns that a run would give, found by only compiling. None if the point does not build.
  std::vector<std::string> result_columns(const LoadedPoint& point) const;

 private:
  template <class T, class Read>
  std::shared_ptr<const Loaded<T>> load_part(Recent<Loaded<T>>& recent, const Parameters& parameters, const Read& read,
                                             const std::string& variant = "") const;
  report::Record run_once(const sim::RunRequest& request) const;
  report::Record failure_row(std::string_view status, const Diagnostic& why) const;
  // So that rows and digests do not depend on where the study lies.
  std::string without_folder(std::string text) const;

  const Study& study_;
  Digest own_digest_;
  Recent<Loaded<sim::Arch>> archs_;
  Recent<Loaded<sim::Workload>> workloads_;
};

}  // namespace gpusim::study
