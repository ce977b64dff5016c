#include "sim/analyse/output_vote.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace gpusim::sim {
namespace {

// Each costs a run of every distinct output. So many groups mean that the output follows the parameters.
constexpr int kMostReferences = 4;

std::vector<std::size_t> agreeing(const std::map<std::size_t, std::optional<Difference>>& verdicts) {
  std::vector<std::size_t> variants;
  for (const auto& [variant, difference] : verdicts) {
    if (!difference) variants.push_back(variant);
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
    heard.difference = check_.judge(variant, outputs.memory());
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
  if (!own->names().empty()) writers_.insert(variant);
  incomparable_.insert(comparison.incomparable.begin(), comparison.incomparable.end());
}

bool OutputVote::is_unanimous() const {
  return std::ranges::none_of(verdicts(), [](const auto& verdict) { return verdict.second.has_value(); });
}

OutputVote::Verdicts OutputVote::verdicts() const {
  Verdicts all;
  for (const auto& [variant, digest] : digests_) {
    if (variants_[variant].point.result) all[variant] = variants_[variant].difference;
  }
  return all;
}

// The budgets of one workload have one vote, since they are no evidence for each other.
std::size_t OutputVote::votes(const std::vector<std::size_t>& voters) const {
  std::set<const Workload*> workloads;
  for (const std::size_t variant : voters) workloads.insert(variants_[variant].point.request.workload.get());
  return workloads.size();
}

OutputVote::Verdicts OutputVote::against(std::size_t reference, const Execute& execute) {
  const std::map<std::size_t, Digest> digests = digests_;
  std::map<Digest, std::size_t> speakers{{digests.at(reference), reference}};
  std::vector<std::size_t> distinct{reference};
  for (const auto& [variant, difference] : verdicts()) {
    if (speakers.emplace(digests.at(variant), variant).second) distinct.push_back(variant);
  }
  reference_.reset();
  execute(distinct);
  Verdicts all = verdicts();
  for (auto& [variant, difference] : all) difference = variants_[speakers.at(digests.at(variant))].difference;
  return all;
}

void OutputVote::settle(const Execute& execute) {
  if (is_unanimous()) return;
  Verdicts leading = verdicts();
  std::vector<std::size_t> everyone, ungrouped;
  for (const auto& [variant, difference] : leading) {
    everyone.push_back(variant);
    if (difference) ungrouped.push_back(variant);
  }
  // Of equal groups, one that writes anything wins, and then the one with the earliest variant.
  const auto strength = [&](const std::vector<std::size_t>& group) {
    const bool writes = std::ranges::any_of(group, [&](std::size_t variant) { return writers_.contains(variant); });
    return std::tuple(votes(group), writes, group.empty() ? 0 : SIZE_MAX - group.front());
  };
  for (int tried = 1; tried < kMostReferences && strength(ungrouped) > strength(agreeing(leading)); ++tried) {
    Verdicts other = against(ungrouped.front(), execute);
    std::erase_if(ungrouped, [&](std::size_t variant) { return !other.contains(variant) || !other.at(variant); });
    if (strength(agreeing(other)) > strength(agreeing(leading))) leading = std::move(other);
  }
  for (const auto& [variant, difference] : leading) variants_[variant].difference = difference;
  lacks_majority_ = 2 * votes(agreeing(leading)) <= votes(everyone);
}

std::vector<std::string> OutputVote::notes() const {
  std::vector<std::string> notes;
  if (lacks_majority_) {
    notes.emplace_back(
        "No output has a majority, so the largest group of variants, or the earliest, is taken to be right. If an "
        "output is meant to follow the parameters, name the others with --outputs, or give --verify none.");
  }
  for (const std::string& name : incomparable_)
    notes.push_back(fmt::format("'{}' was not compared where its name, size or type differs between variants.", name));
  if (!digests_.empty() && writers_.empty())
    notes.emplace_back("The kernel writes no buffer, so nothing was compared. A variable can be named as an output.");
  return notes;
}

}  // namespace gpusim::sim
