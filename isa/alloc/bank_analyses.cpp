#include "isa/alloc/bank_analyses.hpp"

#include <utility>

namespace gpusim::isa {
namespace {

Lifetimes without_ranges(Liveness liveness) { return {std::move(liveness), ValueMap<Lifetime>(Function())}; }

}  // namespace

const Liveness& BankAnalyses::liveness() {
  if (!known_) known_ = without_ranges(compute_liveness(function_, in_bank(function_, bank_)));
  return known_->liveness;
}

const Pressure& BankAnalyses::pressure() {
  if (!pressure_) pressure_ = compute_pressure(function_, liveness());
  return *pressure_;
}

Lifetimes& BankAnalyses::lifetimes() {
  const Liveness& live = liveness();
  if (!std::exchange(has_ranges_, true)) known_.value().of = lifetimes_of(function_, live);
  return known_.value();
}

void BankAnalyses::forget() {
  known_.reset();
  has_ranges_ = false;
  pressure_.reset();
}

void BankAnalyses::renumber(std::span<const ValueId> numbers, std::span<const Point> dropped) {
  Occurrences renumbered = occurrences().renumbered(numbers, dropped);
  forget();
  known_ = without_ranges(compute_liveness(function_, std::move(renumbered)));
}

void BankAnalyses::adopt(BankAnalyses& other) {
  known_ = std::move(other.known_);
  has_ranges_ = other.has_ranges_;
  pressure_ = std::move(other.pressure_);
  other.forget();
}

}  // namespace gpusim::isa
