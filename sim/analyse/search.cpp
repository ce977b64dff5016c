#include "sim/analyse/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "sim/analyse/build_points.hpp"
#include "sim/analyse/same_variants.hpp"
#include "sim/analyse/shared_progress.hpp"
#include "sim/analyse/variant_runner.hpp"
#include "sim/config/matrix_clock.hpp"

namespace gpusim::sim {
namespace {

using Indices = std::vector<std::size_t>;

// So many of the fastest are checked whatever that costs, as are the ties of the best.
constexpr std::size_t kCheckedLeaders = 5;
// Executing so many wave instructions takes about a second.
constexpr std::uint64_t kCheapToCheck = 20'000'000;
// The shares of the progress that is left when a stage starts.
constexpr double kBuildingShare = 0.1, kEstimatingShare = 0.15, kTimingShare = 0.8, kCheckingShare = 0.6;

class Searcher {
 public:
  Searcher(std::vector<Variant> variants, const SearchOptions& options)
      : variants_(std::move(variants)),
        options_(options),
        vote_(variants_, options_.check),
        runner_(variants_, options.verify == Verify::None ? nullptr : &vote_, options.check.outputs, options.threads) {}

  Search run() && {
    build();
    merge_same_variants(variants_);
    require_named_outputs();
    options_.check.tolerance.allows_for_matrix_units = std::ranges::any_of(variants_, [](const Variant& variant) {
      return variant.point.result && has_matrix_products(variant.point.result->build.compiled.program);
    });
    estimate();
    // A leader that turns out slow or wrong brings others into contention.
    while (time_contenders() || check_outputs()) continue;
    require_one_usable();
    Search found{.ranking = ranking(), .notes = vote_.notes(), .doubt = vote_.doubt()};
    found.variants = std::move(variants_);
    while (!found.ran(found.baseline).is_usable()) ++found.baseline;
    return found;
  }

 private:
  Progress next_stage(double share) {
    const double from = std::exchange(done_, done_ + (1 - done_) * share);
    return part_of(options_.progress, from, done_);
  }

  template <class Condition>
  Indices those_that(const Condition& holds) const {
    Indices found;
    for (std::size_t index = 0; index < variants_.size(); ++index) {
      if (holds(index)) found.push_back(index);
    }
    return found;
  }

  Indices usable() const {
    return those_that([&](std::size_t index) { return variants_[index].is_usable(); });
  }

  // Of equals, the one with no budget or the largest comes first.
  Indices by_time(Indices indices) const {
    std::ranges::stable_sort(indices, {}, [&](std::size_t index) {
      const Variant& variant = variants_[index];
      return std::pair(variant.time(), ~variant.point.options().max_regs.value_or(UINT32_MAX));
    });
    return indices;
  }

  void build() {
    std::vector<SweepPoint*> points;
    points.reserve(variants_.size());
    for (Variant& variant : variants_) points.push_back(&variant.point);
    build_points(points, options_.threads, next_stage(kBuildingShare));
    for (SweepPoint* point : points) {
      try {
        if (point->result) require_launchable(*point->request.arch, point->result->build);
      } catch (const InputError& error) {
        point->failure = error.diagnostic();
        point->result.reset();
      }
    }
  }

  // A misspelt name should not cost a run.
  void require_named_outputs() const {
    const Indices built = usable();
    if (built.empty() || options_.check.outputs.empty()) return;
    const SweepPoint& point = variants_[built.front()].point;
    const LaunchPlan& plan = point.request.workload->launch;
    StagedBuffers staged = stage_buffers(plan);
    stage_module(plan, point.result.value().build.compiled.program, staged.context);
    for (const std::string& name : options_.check.outputs) buffer_named(staged.context, owner_of(plan, name));
  }

  void estimate() {
    const Indices all = usable();
    if (!options_.margin || all.size() <= options_.fewest_timed)
      return runner_.run(all, std::nullopt, next_stage(kTimingShare));
    runner_.run(all, RunMode::Sampled, next_stage(kEstimatingShare));
    for (Variant& variant : variants_) {
      // The quick estimate times a small launch in full.
      variant.is_estimate = variant.point.result && variant.point.result->timing.mode == RunMode::Sampled &&
                            variant.point.request.simulation.mode != RunMode::Sampled;
    }
  }

  bool time_contenders() {
    const Indices order = by_time(usable());
    Indices contenders;
    for (std::size_t place = 0; place < order.size(); ++place) {
      const Variant& variant = variants_[order[place]];
      if (variant.is_estimate && (place < options_.fewest_timed ||
                                  variant.time() <= options_.margin.value() * variants_[order.front()].time()))
        contenders.push_back(order[place]);
    }
    if (contenders.empty()) return false;
    std::ranges::sort(contenders);
    runner_.run(contenders, std::nullopt, next_stage(kTimingShare));
    for (const std::size_t index : contenders) variants_[index].is_estimate = false;
    return true;
  }

  // Wrong variants tend to be fast, and may all agree. So every value of every parameter has a voice.
  std::set<std::size_t> worth_checking() const {
    const Indices order = by_time(usable());
    std::set<std::size_t> chosen;
    std::set<std::pair<std::string, std::string>> voiced;
    const auto choose = [&](std::size_t index) {
      chosen.insert(index);
      for (const auto& [name, value] : variants_[index].parameters) voiced.emplace(name, value);
    };
    const auto unvoiced = [&](std::size_t index) {
      return std::ranges::count_if(variants_[index].parameters, [&](const NamedValue& parameter) {
        return !voiced.contains({parameter.name, parameter.value});
      });
    };
    for (std::size_t place = 0; place < order.size(); ++place) {
      const Variant& variant = variants_[order[place]];
      if (runner_.was_heard(order[place]) || place < kCheckedLeaders ||
          variant.time() <= (1 + kTie) * variants_[order.front()].time() ||
          variant.point.result.value().timing.wave_instructions <= kCheapToCheck)
        choose(order[place]);
    }
    while (!options_.check.judge && std::ranges::any_of(order, unvoiced)) choose(std::ranges::max(order, {}, unvoiced));
    return chosen;
  }

  // Once two variants disagree, all must vote. False if there was nothing to do.
  bool check_outputs() {
    if (options_.verify == Verify::None || is_settled_) return false;
    const auto execute = [&](const Indices& chosen) {
      runner_.run(chosen, RunMode::Functional, next_stage(kCheckingShare));
    };
    const bool checks_all = options_.verify == Verify::All || !vote_.is_unanimous();
    const std::set<std::size_t> wanted = worth_checking();
    const Indices unheard = those_that([&](std::size_t index) {
      return variants_[index].point.result && !runner_.was_heard(index) && (checks_all || wanted.contains(index));
    });
    if (unheard.empty()) {
      vote_.settle(execute);
      is_settled_ = checks_all;
      return checks_all;
    }
    execute(unheard);
    return true;
  }

  void require_one_usable() const {
    if (!usable().empty()) return;
    for (const Variant& variant : variants_) {
      if (!variant.difference) continue;
      const Difference& first = *variant.difference;
      throw InputError(first.count == 0
                           ? fmt::format("no variant passes the test of '{}'", first.buffer)
                           : fmt::format("no variant computes the answer: in the first, {}[{}] is {}, not {}",
                                         first.buffer, first.element, first.value, first.expected));
    }
    const Indices faulted = those_that([&](std::size_t index) { return runner_.has_faulted(index); });
    if (!faulted.empty())
      throw KernelFault(variants_[faulted.front()].point.failure.value().text.substr(kFaultPrefix.size()));
    throw InputError(variants_[variants_.front().same_as.value_or(0)].point.failure.value());
  }

  Indices ranking() const {
    Indices order = by_time(usable());
    std::ranges::copy(by_time(those_that([&](std::size_t index) {
                        return variants_[index].point.result && variants_[index].difference;
                      })),
                      std::back_inserter(order));
    std::ranges::copy(those_that([&](std::size_t index) { return variants_[index].point.failure.has_value(); }),
                      std::back_inserter(order));
    Indices with_twins;
    for (const std::size_t index : order) {
      with_twins.push_back(index);
      std::ranges::copy(those_that([&](std::size_t twin) { return variants_[twin].same_as == index; }),
                        std::back_inserter(with_twins));
    }
    return with_twins;
  }

  std::vector<Variant> variants_;
  SearchOptions options_;
  OutputVote vote_;
  VariantRunner runner_;
  double done_ = 0;
  bool is_settled_ = false;
};

}  // namespace

Search search(std::vector<Variant> variants, const SearchOptions& options) {
  if (variants.empty()) throw InputError("a search needs at least one variant");
  return Searcher(std::move(variants), options).run();
}

}  // namespace gpusim::sim
