#include "isa/alloc/bundles.hpp"

#include <map>
#include <tuple>

namespace gpusim::isa {
namespace {

int modulo(int value, int divisor) { return (value % divisor + divisor) % divisor; }

bool agrees(const Bundle& bundle, int alignment, int phase) {
  return modulo(phase - bundle.phase, std::min(alignment, bundle.alignment)) == 0;
}

void require(Bundle& bundle, int alignment, int phase) {
  if (alignment <= bundle.alignment) return;
  bundle.alignment = alignment;
  bundle.phase = modulo(phase, alignment);
}

TupleSite::Kind kind_of(const Tuple& tuple, const Instruction& instruction, bool is_written) {
  if (is_wgmma(instruction.opcode) && tuple.values[0] == instruction.results[0].value())
    return TupleSite::Kind::Accumulators;
  return is_written || !instruction.kept.empty() ? TupleSite::Kind::Results : TupleSite::Kind::Sources;
}

}  // namespace

std::vector<TupleSite> find_tuples(Function& function, const Stage& stage, BankAnalyses& analyses) {
  if (!stage.has_tuples()) return {};
  const Occurrences& occurrences = analyses.occurrences();
  std::deque<TupleSite> found;
  for_each_sighting(occurrences, [&](const Sighting& seen) {
    if (seen.outline.has_lone_operands) return;
    Instruction& instruction = instruction_of(function, seen);
    const Point read_at = occurrences.start_of(seen.block) + 2 * seen.position;
    Demand demand = demand_of(function, instruction, stage.bank);
    for (const bool written : {false, true}) {
      for (Tuple& tuple : written ? demand.written : demand.read) {
        if (tuple.values.size() == 1 && !tuple.is_fixed) continue;
        const TupleSite::Kind kind = kind_of(tuple, instruction, written);
        found.push_back({std::move(tuple), &instruction, written, kind, read_at + (written ? 1 : 0),
                         analyses.loops().frequency(seen.block)});
      }
    }
  });
  // Sites are costly to move and have few distinct costs, so they are sorted into buckets.
  using Key = std::tuple<TupleSite::Kind, double, std::size_t>;
  std::map<Key, std::vector<TupleSite*>, std::greater<>> by_cost;
  for (TupleSite& site : found) by_cost[{site.kind, site.frequency, site.tuple.values.size()}].push_back(&site);
  std::vector<TupleSite> sites;
  sites.reserve(found.size());
  for (const auto& [key, alike] : by_cost) {
    for (TupleSite* site : alike) sites.push_back(std::move(*site));
  }
  return sites;
}

Bundle& Bundles::bundle_of(ValueId value) {
  if (!is_tied(value)) {
    places_[value] = {static_cast<int>(bundles_.size()), 0};
    Bundle& alone = bundles_.emplace_back();
    alone.members.push_back(value);
    alone.cells.push_back(lifetimes_[value]);
  }
  return bundles_[places_[value].bundle];
}

bool Bundles::anchor(ValueId first, int index, std::size_t words) {
  Bundle& bundle = bundle_of(first);
  const int phase = index - offset_of(first);
  if (!agrees(bundle, stage_.alignment(words), phase)) return false;
  require(bundle, stage_.alignment(words), phase);
  bundle.widest_tuple = std::max(bundle.widest_tuple, static_cast<int>(words));
  return true;
}

bool Bundles::tie(ValueId anchored, ValueId value, int distance) {
  const std::size_t size = bundle_of(value).members.size();
  const int shift = offset_of(anchored) + distance - offset_of(value);
  const int a = places_[anchored].bundle;
  const int b = places_[value].bundle;
  if (a == b) return shift == 0;
  return size <= bundles_[a].members.size() ? merge(a, b, shift) : merge(b, a, -shift);
}

// The first cell of `from` comes to lie at `shift` in `into`.
bool Bundles::merge(int into_index, int from_index, int shift) {
  Bundle& into = bundles_[into_index];
  Bundle& from = bundles_[from_index];
  const auto into_size = static_cast<int>(into.cells.size());
  const auto from_size = static_cast<int>(from.cells.size());
  const int grown = std::max(0, -shift);
  const int size = std::max(into_size, shift + from_size) + grown;
  // Where tuples need no alignment, overlapping ones could chain without end.
  constexpr int kLongestChain = 16;
  const int widest = std::max(into.widest_tuple, from.widest_tuple);
  if (size > std::max(kLongestChain, stage_.bank == Bank::Vector ? widest : 0) ||
      !agrees(into, from.alignment, from.phase - shift))
    return false;
  for (int cell = std::max(0, shift); cell < std::min(into_size, shift + from_size); ++cell) {
    if (overlap(into.cells[cell], from.cells[cell - shift])) return false;
  }
  require(into, from.alignment, from.phase - shift);
  into.widest_tuple = widest;
  into.phase = modulo(into.phase - grown, into.alignment);
  into.cells.insert(into.cells.begin(), grown, Lifetime());
  into.cells.resize(size);
  for (std::size_t i = 0; grown != 0 && i < into.members.size(); ++i) places_[into.members[i]].offset += grown;
  for (int cell = 0; cell < from_size; ++cell) absorb(into.cells[cell + shift + grown], from.cells[cell]);
  for (const ValueId member : from.members) {
    places_[member] = {into_index, places_[member].offset + shift + grown};
    into.members.push_back(member);
  }
  from = {};
  return true;
}

}  // namespace gpusim::isa
