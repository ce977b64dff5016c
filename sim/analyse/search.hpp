// Ranks variants of a kernel: drops those that cannot launch or are plainly worse, checks that the rest compute the
// same, and times them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/analyse/output_vote.hpp"
#include "sim/analyse/variant.hpp"

namespace gpusim::sim {

// Auto leaves a variant unchecked only if it is far from the top, and checking it would take a long run of its own.
enum class Verify : std::uint8_t { Auto, All, None };
inline constexpr auto kVerifyNames = std::to_array<std::string_view>({"auto", "all", "none"});

// The quick estimate has been up to 58% off, on tiled matrix products.
inline constexpr double kUsualMargin = 1.6;

struct SearchOptions {
  // A variant whose quick estimate is over so many times the best time is dropped. With none, all are timed.
  std::optional<double> margin = kUsualMargin;
  std::size_t fewest_timed = 6;
  Verify verify = Verify::Auto;
  OutputCheck check;
  unsigned threads = 1;
  Progress progress;
};

struct Search {
  std::vector<Variant> variants;  // as they were given
  // The usable ones from the fastest, then the wrong ones, then those that failed. A merged variant follows its twin.
  std::vector<std::size_t> ranking;
  std::size_t baseline = 0;        // the first of the usable ones
  std::vector<std::string> notes;  // on the check of outputs
  std::string doubt;               // the one of them, if any, that says why the best may be wrong

  std::size_t best() const { return ranking.front(); }
  // The variant that ran for this one.
  const Variant& ran(std::size_t index) const { return variants[variants[index].same_as.value_or(index)]; }
  // These are for variants that ran.
  const Result& result(std::size_t index) const { return ran(index).point.result.value(); }
  double slowdown(std::size_t index) const { return ran(index).time() / ran(best()).time(); }
};

// The variants are for one GPU. The outcome does not depend on the threads. Throws InputError if none is usable, or
// KernelFault if that is why.
Search search(std::vector<Variant> variants, const SearchOptions& options);

}  // namespace gpusim::sim
