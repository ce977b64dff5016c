#include "sim/analyse/output_vote.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "sim/config/matrix_clock.hpp"

namespace gpusim::sim {
namespace {

// Each costs a run of every distinct output. So many groups mean that the output follows the parameters.
constexpr int kMostReferences = 4;

using Comparison = Outputs::Comparison;

bool agrees(const Comparison& one) { return !one.difference; }
// One that only leaves elements out bears out the rest.
bool supports(const Comparison& one) { return agrees(one) || one.writes_less; }

template <class Condition>
std::vector<std::size_t> voters(const std::map<std::size_t, Comparison>& verdicts, const Condition& holds) {
  std::vector<std::size_t> variants;
  for (const auto& [variant, comparison] : verdicts) {
    if (std::invoke(holds, comparison)) variants.push_back(variant);
  }
  return variants;
}

}  // namespace

bool OutputVote::needs_reference() const {
  const std::scoped_lock lock(hearing_);
  return !check_.judge && !reference_;
}

void OutputVote::hear(std::size_t variant, Outputs outputs) {
  Variant& heard = variants_[variant];
  if (check_.judge) {
    Tolerance tolerance = check_.tolerance;
    tolerance.allows_for_matrix_units = has_matrix_products(heard.point.result.value().build.compiled.program);
    heard.difference = check_.judge(variant, outputs.memory(), tolerance);
    heard.is_checked = true;
    return;
  }
  const auto own = std::make_shared<const Outputs>(std::move(outputs));
  const Digest digest = own->digest();
  std::unique_lock lock(hearing_);
  if (!reference_) reference_ = own;
  const std::shared_ptr<const Outputs> reference = reference_;
  lock.unlock();
  const Outputs::Comparison comparison = own->compare_with(*reference, check_.tolerance);
  heard.difference = comparison.difference;
  heard.is_checked = comparison.compared_any;
  lock.lock();
  digests_[variant] = digest;
  comparisons_[variant] = comparison;
  has_writer_ |= !own->names().empty();
  incomparable_.insert(comparison.incomparable.begin(), comparison.incomparable.end());
}

bool OutputVote::is_unanimous() const { return voters(verdicts(), std::not_fn(agrees)).empty(); }

OutputVote::Verdicts OutputVote::verdicts() const {
  Verdicts all;
  for (const auto& [variant, comparison] : comparisons_) {
    if (variants_[variant].point.result) all[variant] = comparison;
  }
  return all;
}

// The budgets of one workload have one vote, since they are no evidence for each other.
std::size_t OutputVote::votes(const std::vector<std::size_t>& group) const {
  std::set<const Workload*> workloads;
  for (const std::size_t variant : group) workloads.insert(variants_[variant].point.request.workload.get());
  return workloads.size();
}

OutputVote::Verdicts OutputVote::against(std::size_t reference, const Execute& execute) {
  const std::map<std::size_t, Digest> digests = digests_;
  std::map<Digest, std::size_t> speakers{{digests.at(reference), reference}};
  std::vector<std::size_t> distinct{reference};
  for (const auto& [variant, comparison] : verdicts()) {
    if (speakers.emplace(digests.at(variant), variant).second) distinct.push_back(variant);
  }
  reference_.reset();
  execute(distinct);
  Verdicts all = verdicts();
  for (auto& [variant, comparison] : all) comparison = comparisons_.at(speakers.at(digests.at(variant)));
  return all;
}

void OutputVote::settle(const Execute& execute) {
  if (is_unanimous()) return;
  Verdicts leading = verdicts();
  std::vector<std::size_t> untried = voters(leading, std::not_fn(supports));
  const auto is_complete = [](const Verdicts& all) { return voters(all, &Comparison::writes_more).empty(); };
  // Of equals, the one with the earliest variant wins.
  const auto strength = [&](const Verdicts& all) {
    const std::vector<std::size_t> group = voters(all, agrees);
    return std::tuple(is_complete(all), votes(voters(all, supports)), group.empty() ? 0 : SIZE_MAX - group.front());
  };
  const auto may_be_beaten = [&] {
    return std::tuple(true, votes(voters(leading, std::not_fn(agrees))), SIZE_MAX - untried.front()) >
           strength(leading);
  };
  const auto elements_more = [&](std::size_t variant) {
    const auto found = leading.find(variant);
    return found != leading.end() && found->second.writes_more ? found->second.differing : 0;
  };
  for (int tried = 1; !untried.empty() && may_be_beaten(); ++tried) {
    const std::size_t next = std::ranges::max(untried, {}, elements_more);
    if (tried >= kMostReferences && elements_more(next) == 0) break;
    Verdicts other = against(next, execute);
    std::erase_if(untried, [&](std::size_t variant) {
      return variant == next || !other.contains(variant) || supports(other.at(variant));
    });
    if (strength(other) > strength(leading)) leading = std::move(other);
  }
  for (const auto& [variant, comparison] : leading) variants_[variant].difference = comparison.difference;
  const std::size_t agreeing = votes(voters(leading, agrees));
  if (agreeing <= votes(voters(leading, std::not_fn(supports)))) {
    doubt_ =
        "No output has a majority, so it is not known which is right; that of the largest group of variants, or of the "
        "earliest, is assumed. Python's answer= decides it. If an output is meant to follow the parameters, name the "
        "others with --outputs, or give --verify none.";
  } else if (agreeing < votes(voters(leading, &Comparison::writes_less))) {
    doubt_ =
        "Most variants leave elements untouched that others write, so they are taken to be wrong. If those elements "
        "should stay as they were, say so with Python's answer=.";
  }
}

std::vector<std::string> OutputVote::notes() const {
  std::vector<std::string> notes;
  if (!doubt_.empty()) notes.push_back(doubt_);
  for (const std::string& name : incomparable_)
    notes.push_back(fmt::format("'{}' was not compared where its name, size or type differs between variants.", name));
  if (!digests_.empty() && !has_writer_)
    notes.emplace_back("The kernel writes no buffer, so nothing was compared. A variable can be named as an output.");
  return notes;
}

}  // namespace gpusim::sim
