// The point of a study with which the others are compared.
#pragma once

#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/study/study_file.hpp"

namespace gpusim::study {

// A point's value for "case" and for each key of its study, spelt so that equal numbers are equal texts.
class Coordinates {
 public:
  Coordinates(const Study& study, std::size_t point);
  // A point with a budget of `steps` has a row for each, and the row says which.
  Coordinates(const Study& study, const report::Record& row);

  // `default` if the point does not give the key.
  std::string at(const std::string& key) const;
  std::vector<std::string> at(const std::vector<std::string>& keys) const;

 private:
  Parameters values_;
};

// A row's baseline has the values that the study names, and the row's own on the other axes.
class Baseline {
 public:
  // The study must name one. Throws InputError if it is not among the points.
  explicit Baseline(const Study& study);

  bool is_at(const Coordinates& point) const;
  // Equal for a row and its baseline, and for no two baselines.
  std::vector<std::string> identity_for(const Coordinates& point) const;

  // The keys that tell workloads apart, over which means are taken.
  const std::vector<std::string>& mean_keys() const { return mean_keys_; }
  // As in "arch=h100, max_regs=64".
  std::string description() const;

 private:
  Parameters values_;
  std::vector<std::string> mean_keys_;
  std::map<std::string, std::vector<std::string>> held_keys_;  // by the baseline's case
};

}  // namespace gpusim::study
