#include "isa/schedule/limits.hpp"

#include <algorithm>

namespace gpusim::isa {
namespace {

// Left free by the scheduler, so that tuples find aligned registers without moves.
constexpr int kSchedulingSlack = 2;

// A given cap is spent in full where that is the compiler's habit; otherwise only the occupancy step that `peak` is on.
int vectors_to_spend(const Target& target, const Mechanisms& mechanisms, const Budget& budget, int peak) {
  const CompilerHabits& habits = mechanisms.habits;
  const int threshold = usable_vectors(target, budget.vectors);
  if (peak > threshold && habits.schedules_past_cap) return usable_vectors(target, largest_vector_budget(target));
  // A compiler that spills whole live ranges frees the same registers everywhere, so it schedules up to the peak.
  if (peak > threshold && !mechanisms.splitting) return peak;
  const bool spends_cap = mechanisms.schedule == SchedulePolicy::Ilp || (budget.is_given && habits.spends_cap);
  // An allocator that splits no live ranges cannot move tuples into place, so it needs the slack at the peak too.
  const int needed = peak + target.unusable_vectors() + (mechanisms.splitting ? 0 : kSchedulingSlack);
  const int spent = spends_cap ? budget.vectors : top_of_step(target, budget, needed);
  return std::min(usable_vectors(target, spent) - kSchedulingSlack, threshold);
}

}  // namespace

ScheduleLimits choose_limits(const Target& target, const Mechanisms& mechanisms, const Budget& budget, int peak) {
  const int vectors = vectors_to_spend(target, mechanisms, budget, peak);
  ScheduleLimits limits{.role_reserve = target.unusable_vectors() + kSchedulingSlack,
                        .is_at_cap = vectors + kSchedulingSlack >= usable_vectors(target, budget.vectors)};
  limits.registers[index_of(Bank::Vector)] = vectors;
  limits.registers[index_of(Bank::Accumulator)] = budget.agprs;
  limits.registers[index_of(Bank::Predicate)] = usable_predicates(target, budget) - 1;
  // Masks and predicates may come out of the scalar file later, so the scheduler takes only half of it.
  limits.registers[index_of(Bank::Scalar)] = usable_scalars(target, budget, 0) / 2;
  return limits;
}

}  // namespace gpusim::isa
