#include "isa/alloc/bank_analyses.hpp"

#include <utility>

namespace gpusim::isa {

const Liveness& BankAnalyses::liveness() {
  if (!liveness_) liveness_ = compute_liveness(function_, in_bank(function_, bank_));
  return *liveness_;
}

const Pressure& BankAnalyses::pressure() {
  if (!pressure_) pressure_ = compute_pressure(function_, liveness());
  return *pressure_;
}

ValueMap<Lifetime>& BankAnalyses::lifetimes() {
  if (!lifetimes_) lifetimes_ = lifetimes_of(function_, liveness());
  return *lifetimes_;
}

void BankAnalyses::forget() {
  liveness_.reset();
  lifetimes_.reset();
  pressure_.reset();
}

void BankAnalyses::renumber(std::span<const ValueId> numbers, std::span<const Point> dropped) {
  Occurrences renumbered = occurrences().renumbered(numbers, dropped);
  forget();
  liveness_ = compute_liveness(function_, std::move(renumbered));
}

void BankAnalyses::adopt(BankAnalyses& other) {
  liveness_ = std::move(other.liveness_);
  lifetimes_ = std::move(other.lifetimes_);
  pressure_ = std::move(other.pressure_);
  other.forget();
}

}  // namespace gpusim::isa
